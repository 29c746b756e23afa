local M = {}

---Only bounds a failing test: every wait ends as soon as its condition holds.
local patience_ms = 90000

---@param name string
---@param body fun()
function M.step(name, body)
  io.stdout:write(name, "\n")
  body()
end

---Waits until a function returns the wanted value.
---@param get fun(): any
---@param want any
function M.await(get, want)
  local got
  local reached = vim.wait(patience_ms, function()
    got = get()
    return vim.deep_equal(got, want)
  end, 20)
  if not reached then
    error(("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

---Writes a file from another process.
---@param path string
---@param text string
function M.write(path, text)
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  assert(vim.system({ "tee", path }, { stdin = text }):wait().code == 0)
end

---Waits until a file's diagnostics are these, each as "line:rule".
---@param path string
---@param want string[]
function M.await_findings(path, want)
  M.await(function()
    local found = vim.tbl_map(function(diagnostic)
      return ("%d:%s"):format(diagnostic.lnum + 1, diagnostic.code)
    end, vim.diagnostic.get(vim.fn.bufadd(path)))
    table.sort(found)
    return found
  end, want)
end

---Waits for a semantic token, given as its type and modifiers. Row and column start at 0.
---@param row integer
---@param column integer
---@param want string
function M.await_token(row, column, want)
  M.await(function()
    vim.cmd.redraw()
    local token = (vim.lsp.semantic_tokens.get_at_pos(0, row, column) or {})[1]
    return token and table.concat({ token.type, unpack(vim.tbl_keys(token.modifiers)) }, ".")
  end, want)
end

---@return string[]
function M.lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

---Moves the cursor, and waits for a hover that holds some words. The row starts at 1.
---@param row integer
---@param column integer
---@param words string
function M.await_hover(row, column, words)
  M.await(function()
    return #vim.lsp.get_clients({ bufnr = 0 })
  end, 1)
  vim.api.nvim_win_set_cursor(0, { row, column })
  vim.lsp.buf.hover()
  M.await(function()
    return vim.api.nvim_win_is_valid(vim.b.lsp_floating_preview or -1)
  end, true)
  local window = vim.b.lsp_floating_preview
  local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
  assert(text:find(words, 1, true), text)
  vim.api.nvim_win_close(window, true)
end

function M.finish()
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  M.await(vim.lsp.get_clients, {})
  io.stdout:write("all steps passed\n")
end

return M
