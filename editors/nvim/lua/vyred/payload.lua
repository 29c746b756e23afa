local M = {}

---@class vyred.Decoded
---@field layers { op: string, kind: string }[]
---@field text string
---@field extension string
---@field limit? string

local opened = 0

---@param decoded vyred.Decoded
local function open(decoded)
  opened = opened + 1
  local name = ("vyred-decoded://%d/decoded%s"):format(opened, decoded.extension)
  local buffer = vim.api.nvim_create_buf(false, true)
  -- The text is hostile, so it must not set options. As a scratch buffer it also starts no language server.
  vim.bo[buffer].modeline = false
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_buf_set_name(buffer, name)
  local lines = vim.split(decoded.text:gsub("\r?\n$", ""), "\r?\n")
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].readonly = true

  local window = vim.api.nvim_open_win(buffer, true, { split = "below" })
  vim.bo[buffer].filetype = vim.filetype.match({ filename = "decoded" .. decoded.extension }) or "text"
  local steps = vim.tbl_map(function(layer)
    return layer.op
  end, decoded.layers)
  vim.wo[window][0].winbar = " Decoded by " .. table.concat(steps, " → ")
  vim.wo[window][0].wrap = true
  local rows = vim.api.nvim_win_text_height(window, { end_row = math.min(#lines, vim.o.lines) - 1 }).all
  vim.api.nvim_win_set_height(window, math.min(rows + 2, vim.api.nvim_win_get_height(window)))
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close the payload" })
  if decoded.limit then
    vim.notify("vyred: decoding stopped early: " .. decoded.limit, vim.log.levels.WARN)
  end
end

---Opens what a literal or a text decodes to, in a read-only split.
---@param client vim.lsp.Client
---@param params lsp.TextDocumentPositionParams | { text: string }
function M.show(client, params)
  client:request("vyred/decode", params, function(err, decoded)
    if err then
      vim.notify("vyred: " .. err.message, vim.log.levels.ERROR)
    elseif decoded and decoded ~= vim.NIL then
      open(decoded)
    else
      vim.notify(params.text and "vyred: that text is not encoded" or "vyred: no encoded literal at the cursor")
    end
  end)
end

return M
