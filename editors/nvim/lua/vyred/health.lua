local M = {}

local timeout_ms = 30000

---@param config vim.lsp.Config
local function check_binary(config)
  if type(config.cmd) ~= "table" then
    vim.health.info("cmd is a function, so the binary is not checked")
    return
  end
  local binary = vim.fn.exepath(config.cmd[1])
  if binary == "" then
    vim.health.error(config.cmd[1] .. " is not on PATH", "Run `make install`, or unpack a release archive into a folder on PATH.")
    return
  end
  vim.health.ok("Binary: " .. binary)
  local doctor = vim.system({ binary, "doctor" }, { text = true, env = { NO_COLOR = "1" } }):wait(timeout_ms)
  local report = "vyred doctor\n" .. vim.trim(doctor.stdout .. doctor.stderr)
  if doctor.code == 0 then
    vim.health.ok(report)
  else
    vim.health.warn(report)
  end
end

local function check_servers()
  local clients = vim.lsp.get_clients({ name = "vyred" })
  if #clients == 0 then
    vim.health.warn("No server is running", {
      'Call vim.lsp.enable("vyred"), and open a file of a language that it scans.',
      "If it stopped, the cause is in " .. vim.lsp.log.get_filename(),
    })
  end
  for _, client in ipairs(clients) do
    local root = client.root_dir or "single files"
    local status = vim.tbl_get(client:request_sync("vyred/status", nil, timeout_ms) or {}, "result")
    if status then
      local device = status.adapter ~= "" and status.adapter or "the CPU"
      vim.health.ok(("%s: backend %s on %s"):format(root, status.backend, device))
      vim.health.info(
        ("files: %d, skipped: %d, errors: %d, warnings: %d"):format(status.files, status.skipped, status.errors, status.warnings)
      )
    else
      vim.health.error(root .. ": the server does not answer", "Run :Vyred restart")
    end
  end
end

function M.check()
  vim.health.start("Installation")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("This plugin needs Neovim 0.11 or later")
    return
  end
  check_binary(vim.lsp.config.vyred)
  vim.health.start("Servers")
  check_servers()
end

return M
