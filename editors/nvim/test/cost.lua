-- Prints the CPU time that Neovim itself takes to open the file arg[2] and come to rest, "with" or "without" vyred.
local t = dofile(arg[1] .. "/test/harness.lua")

assert(vim.uv.fs_copyfile(arg[2], "bundle.js"))
if arg[3] == "with" then
  vim.opt.runtimepath:append(arg[1])
  vim.lsp.enable("vyred")
  vim.lsp.inlay_hint.enable()
end
vim.cmd.edit("bundle.js")
t.await(function()
  return arg[3] == "without" or next(vim.diagnostic.count(0)) ~= nil
end, true)

t.await(function()
  local before = os.clock()
  vim.wait(500)
  local resting = os.clock() - before < 0.02
  return resting and not vim.iter(vim.lsp.get_clients()):any(function(client)
    return next(client.requests) ~= nil
  end)
end, true)
vim.cmd("redraw!")
io.stdout:write(("CPU: %f\n"):format(os.clock()))
t.finish()
