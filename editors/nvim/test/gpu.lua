-- Neovim's own client, with no plugin, on a server that does all its work through WebGPU.
local t = dofile(arg[1] .. "/test/harness.lua")

local hidden = 'eval(atob("ZG9jdW1lbnQud3JpdGUoIjxpbWcgc3Jj"))\n'
t.write("a.js", hidden .. "// eval(x)\n")
vim.cmd.edit("a.js")
local id = assert(vim.lsp.start({ name = "vyred", cmd = { "vyred", "lsp", "--backend", "gpu" }, root_dir = vim.fn.getcwd() }))

t.step("the hidden sink is found, and the comment is not", function()
  t.await_findings("a.js", { "1:document-write", "1:eval" })
end)

t.step("semantic tokens", function()
  t.await_token(0, 0, "variable.sink")
  t.await_token(0, 12, "string.encoded")
  t.await_token(1, 4, "comment")
end)

t.step("an edit", function()
  vim.api.nvim_buf_set_text(0, 1, 0, 1, 3, {})
  t.await_findings("a.js", { "1:document-write", "1:eval", "2:eval" })
end)

t.step("a file from another process is reported unopened", function()
  t.write("later/b.js", hidden)
  t.await_findings("later/b.js", { "1:document-write", "1:eval" })
  assert(vim.fn.bufloaded("later/b.js") == 0)
end)

t.step("the work was done on an adapter", function()
  local status = vim.lsp.get_client_by_id(id):request_sync("vyred/status", nil, 60000).result
  assert(status.backend == "gpu" and status.adapter ~= "", vim.inspect(status))
end)

t.finish()
