local M = {}

local markers = { ".git", ".vyred.toml", "package.json", "go.mod", "Cargo.toml", "pyproject.toml", "composer.json", "pom.xml" }

---Returns the folder to scan for a buffer, or nil to scan the buffer alone.
---@param buffer integer
---@return string?
function M.find(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == "" then
    return nil
  end
  -- A package in node_modules has markers of its own, and a second server would repeat its findings.
  for _, client in ipairs(vim.lsp.get_clients({ name = "vyred" })) do
    if client.root_dir and vim.fs.relpath(client.root_dir, path) then
      return client.root_dir
    end
  end
  local home = vim.uv.os_homedir()
  ---@param folder string?
  local function is_project(folder)
    return folder and not (home and vim.fs.relpath(folder, home))
  end
  for _, marker in ipairs(markers) do
    local root = vim.fs.root(buffer, marker)
    if is_project(root) then
      return root
    end
  end
  local cwd = vim.fn.getcwd()
  return is_project(cwd) and vim.fs.relpath(cwd, path) and cwd or nil
end

return M
