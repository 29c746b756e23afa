local M = {}

---Neovim walks a line from its start for each column. Past so many units in all, one walk for all of them pays.
local most_walked = 1e6

---Returns the byte column of each position, walking each line once.
---@param lines string[]
---@param positions lsp.Position[] They are sorted in place.
---@return table<lsp.Position, integer>
local function byte_columns(lines, positions)
  table.sort(positions, function(a, b)
    return a.line < b.line or a.line == b.line and a.character < b.character
  end)
  local columns, row, units, bytes = {}, -1, 0, 0
  for _, position in ipairs(positions) do
    if position.line ~= row then
      row, units, bytes = position.line, 0, 0
    end
    local further = position.character - units
    -- No unit stands for more than three bytes.
    local stretch = (lines[row + 1] or ""):sub(bytes + 1, bytes + 3 * further)
    units, bytes = position.character, bytes + vim.str_byteindex(stretch, "utf-16", further, false)
    columns[position] = bytes
  end
  return columns
end

---@param buffer integer
---@return string[]
local function lines_of(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    return vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
  end
  local read, lines = pcall(vim.fn.readfile, vim.api.nvim_buf_get_name(buffer))
  return read and lines or {}
end

---Neovim's own handler, but quick on the long lines of a minified file.
---@param err lsp.ResponseError?
---@param params lsp.PublishDiagnosticsParams
---@param context lsp.HandlerContext
function M.publish(err, params, context)
  local positions, walked = {}, 0
  for _, diagnostic in ipairs(params.diagnostics) do
    vim.list_extend(positions, { diagnostic.range.start, diagnostic.range["end"] })
    walked = walked + diagnostic.range.start.character + diagnostic.range["end"].character
  end
  if walked <= most_walked then
    return vim.lsp.handlers["textDocument/publishDiagnostics"](err, params, context)
  end
  local buffer = vim.uri_to_bufnr(params.uri)
  local columns = byte_columns(lines_of(buffer), positions)
  local diagnostics = vim.tbl_map(function(diagnostic)
    local from, to = diagnostic.range.start, diagnostic.range["end"]
    return {
      lnum = from.line,
      col = columns[from],
      end_lnum = to.line,
      end_col = columns[to],
      severity = diagnostic.severity,
      message = diagnostic.message,
      source = diagnostic.source,
      code = diagnostic.code,
      user_data = { lsp = diagnostic },
    }
  end, params.diagnostics)
  vim.diagnostic.set(vim.lsp.diagnostic.get_namespace(context.client_id), buffer, diagnostics)
end

---Takes back all that a server has published. Neovim does so only for the buffers that were attached to it.
---@param client_id integer
function M.forget(client_id)
  vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(client_id))
end

---Has each file with findings attached to their server once it is loaded. 'filetypes' cannot name every such file,
---since a package may run one of any name.
function M.attach_flagged_files()
  ---@param buffer integer
  local function attach(buffer)
    for _, client in ipairs(vim.lsp.get_clients({ name = "vyred" })) do
      local namespace = vim.lsp.diagnostic.get_namespace(client.id)
      local wanted = vim.api.nvim_buf_is_loaded(buffer) and not client.attached_buffers[buffer]
      local finding = wanted and not client:is_stopped() and vim.diagnostic.get(buffer, { namespace = namespace })[1]
      -- An archive stays apart, since Neovim drops the findings of an attached buffer when that is closed.
      if finding and not require("vyred.entry").location(finding) then
        vim.lsp.buf_attach_client(buffer, client.id)
      end
    end
  end
  vim.api.nvim_create_autocmd({ "BufReadPost", "DiagnosticChanged" }, {
    group = vim.api.nvim_create_augroup("vyred.diagnostics", {}),
    callback = function(event)
      -- On FileType, which comes in between, Neovim detaches a buffer whose type is not listed.
      if vim.api.nvim_buf_is_loaded(event.buf) then
        vim.schedule_wrap(attach)(event.buf)
      end
    end,
  })
end

return M
