local t = dofile(arg[1] .. "/test/harness.lua")

local payload = { 'document.write("<b>hello</b>");', "// vim: set shiftwidth=13:" }
local hidden = ('eval(atob("%s"));\n'):format(vim.base64.encode(table.concat(payload, "\n")))
t.write("loader.js", hidden)
t.write("view.ts", "export function show(box: HTMLElement, name: string) {\n  box.innerHTML = name;\n}\n")
t.write("node_modules/dropped/package.json", "{}")
t.write("node_modules/dropped/index.js", hidden)

vim.opt.runtimepath:append(arg[1])
vim.lsp.enable("vyred")

local lines = t.lines

---@param words string
local function take_action(words)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(words, 1, true) ~= nil
    end,
  })
end

local function await_payload()
  t.await(lines, payload)
  assert(not vim.bo.modifiable and not vim.bo.modeline and vim.bo.buftype == "nofile")
  vim.cmd.close()
end

---Returns what the semantic highlights at a place do to its text, all merged.
---@return vim.api.keyset.get_hl_info
local function semantic_style(row, column)
  local token = vim.lsp.semantic_tokens.get_at_pos(0, row, column)[1]
  local groups = { "@lsp.type." .. token.type }
  for modifier in pairs(token.modifiers) do
    groups[#groups + 1] = "@lsp.mod." .. modifier
  end
  local style = {}
  for _, group in ipairs(groups) do
    local id = vim.api.nvim_get_hl_id_by_name(group .. "." .. vim.bo.filetype)
    style = vim.tbl_extend("force", style, vim.api.nvim_get_hl(0, { id = id, link = false }))
  end
  return style
end

t.step("diagnostics, for open and closed files", function()
  vim.cmd.edit("loader.js")
  t.await_findings("loader.js", { "1:document-write", "1:eval" })
  t.await_findings("node_modules/dropped/index.js", { "1:document-write", "1:eval" })
  t.await_findings("view.ts", { "2:inner-html" })
end)

t.step("hover", function()
  t.await_hover(1, 14, payload[1])
end)

t.step("the decoded document, by cursor, action, selection and argument", function()
  vim.cmd("Vyred decode")
  t.await(lines, payload)
  assert(vim.bo.filetype == "javascript")
  await_payload()
  take_action("Show decoded")
  await_payload()
  vim.cmd('normal! vi"\27')
  vim.cmd("'<,'>Vyred decode")
  await_payload()
  vim.cmd("Vyred decode " .. hidden:match('"(.*)"'))
  await_payload()
end)

t.step("marks add to the colours that are there", function()
  t.await_token(0, 14, "vyred_string.encoded")
  local encoded, sink = semantic_style(0, 14), semantic_style(0, 0)
  assert(encoded.underdotted and not encoded.fg, vim.inspect(encoded))
  assert(sink.bold and not sink.fg, vim.inspect(sink))
  vim.cmd.edit("view.ts")
  t.await_token(0, 0, "vyred_keyword")
  assert(vim.tbl_isempty(semantic_style(0, 0)) and vim.tbl_isempty(semantic_style(0, 17)))
end)

t.step("the quickfix list, gravest first", function()
  vim.cmd("Vyred findings")
  local types = vim.tbl_map(function(item)
    return item.type
  end, vim.fn.getqflist())
  assert(table.concat(types) == "EEEEW", vim.inspect(vim.fn.getqflist()))
  vim.cmd.cclose()
end)

t.step("a quick fix", function()
  vim.api.nvim_win_set_cursor(0, { 2, 8 })
  take_action("textContent")
  t.await_findings("view.ts", {})
  assert(lines()[2] == "  box.textContent = name;")
  vim.cmd.write()
end)

t.step("a dependency's file shares the project's server", function()
  vim.cmd.edit("node_modules/dropped/index.js")
  t.await_token(0, 0, "vyred_variable.sink")
  assert(#vim.lsp.get_clients() == 1)
end)

t.step("settings, after a restart", function()
  vim.cmd.edit("view.ts")
  local before = vim.lsp.get_clients()[1].id
  vim.lsp.config("vyred", { settings = { vyred = { backend = "cpu", run = "onSave", semanticTokens = "always" } } })
  vim.cmd("Vyred restart")
  t.await_token(0, 0, "keyword")
  assert(semantic_style(0, 0).fg)
  assert(vim.lsp.get_clients({ bufnr = 0 })[1].id ~= before)
end)

t.step("a finding on save, and its suppression", function()
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { "eval(input);" })
  t.await_token(3, 0, "variable.sink")
  t.await_findings("view.ts", {})
  vim.cmd.write()
  t.await_findings("view.ts", { "4:eval" })
  vim.api.nvim_win_set_cursor(0, { 4, 0 })
  take_action("Suppress eval")
  t.await(function()
    return vim.api.nvim_win_get_cursor(0)
  end, { 4, #"// vyred-ignore eval: " })
  vim.cmd.write()
  t.await_findings("view.ts", {})
end)

t.step("health and help", function()
  vim.cmd("checkhealth vyred")
  t.await(function()
    return table.concat(lines(), "\n"):match("backend %a+ on the CPU")
  end, "backend cpu on the CPU")
  assert(not table.concat(lines(), "\n"):find("ERROR"), table.concat(lines(), "\n"))
  vim.cmd("help :Vyred")
  assert(vim.fs.basename(vim.api.nvim_buf_get_name(0)) == "vyred.txt")
end)

t.finish()
