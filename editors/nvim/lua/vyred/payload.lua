local M = {}

---@class vyred.Layer
---@field op string
---@field kind string
---@field depth integer
---@field role "wrapper" | "shown" | "deeper"
---@field text string
---@field extension string

---@class vyred.Decoded
---@field layers vyred.Layer[]
---@field text string
---@field extension string
---@field limit? string

---@class vyred.Page
---@field title string
---@field text string
---@field extension string

local opened = 0

---Returns the payload, and then each layer that lies deeper.
---@param decoded vyred.Decoded
---@return vyred.Page[]
local function pages_of(decoded)
  local pages, steps, shown = { { text = decoded.text, extension = decoded.extension } }, {}, {}
  for _, layer in ipairs(decoded.layers) do
    steps[layer.depth + 1] = layer.op
    local chain = table.concat(steps, " → ", 1, layer.depth + 1)
    if layer.role == "shown" then
      shown[#shown + 1] = chain
    elseif layer.role == "deeper" then
      pages[#pages + 1] = { title = "Deeper, by " .. chain, text = layer.text, extension = layer.extension }
    end
  end
  pages[1].title = #shown == 1 and "Decoded by " .. shown[1] or ("%d payloads"):format(#shown)
  return pages
end

---What the reader could miss comes first, and a narrow window cuts the end.
---@param pages vyred.Page[]
---@param number integer
---@param limit string?
---@return string
local function winbar(pages, number, limit)
  local parts, left = {}, #pages - number
  if limit then
    parts[#parts + 1] = "%#WarningMsg#Not all is shown%*"
  end
  if number > 1 then
    parts[#parts + 1] = "[[ back"
  end
  if left > 0 then
    parts[#parts + 1] = ("]] %d %s layer%s"):format(left, number > 1 and "more" or "deeper", left > 1 and "s" or "")
  end
  parts[#parts + 1] = pages[number].title
  return " " .. table.concat(parts, " · ") .. "%<"
end

---@param decoded vyred.Decoded
local function open(decoded)
  opened = opened + 1
  local buffer = vim.api.nvim_create_buf(false, true)
  -- The text is hostile, so it must not set options. As a scratch buffer it also starts no language server.
  vim.bo[buffer].modeline = false
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_buf_set_name(buffer, ("vyred-decoded://%d/decoded%s"):format(opened, decoded.extension))
  local window = vim.api.nvim_open_win(buffer, true, { split = "below" })
  local pages, number, tallest = pages_of(decoded), 1, vim.api.nvim_win_get_height(window)

  ---@param by integer
  local function turn(by)
    number = math.max(1, math.min(number + by, #pages))
    local page, options = pages[number], vim.bo[buffer]
    local lines = vim.split((page.text:gsub("\r?\n$", "")), "\r?\n")
    options.modifiable, options.readonly = true, false
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
    options.modifiable, options.readonly = false, true
    options.filetype = vim.filetype.match({ filename = "decoded" .. page.extension }) or "text"

    -- These follow the file type, whose plugin may set them too. Nothing may hide a part of the text.
    local view = vim.wo[0][0]
    view.winbar, view.wrap, view.foldenable, view.conceallevel = winbar(pages, number, decoded.limit), true, false, 0
    for keys, step in pairs({ ["]]"] = 1, ["[["] = -1 }) do
      vim.keymap.set("n", keys, function()
        turn(step * vim.v.count1)
      end, { buffer = buffer, desc = "Go to another layer" })
    end
    vim.api.nvim_win_set_cursor(0, { 1, 0 })
    local rows = vim.api.nvim_win_text_height(0, { end_row = math.min(#lines, vim.o.lines) - 1 }).all
    vim.api.nvim_win_set_height(0, math.min(rows + 2, tallest))
  end

  turn(0)
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close the payload" })
  if decoded.limit then
    vim.notify("vyred: this is not all: " .. decoded.limit, vim.log.levels.WARN)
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
