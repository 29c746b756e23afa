local t = dofile(arg[1] .. "/test/harness.lua")

local top = assert(vim.uv.cwd())
local root = top .. "/parent/root"
local plain, markup = "eval(x)\n", "document.write(x)\n"

---@param name string
---@return string
local function at(name)
  return root .. "/" .. name
end

local function make_repository()
  for _, name in ipairs({ "HEAD", "objects/keep", "refs/keep" }) do
    t.write(at(".git/" .. name), "")
  end
end

---@return vim.lsp.Client
local function client()
  return assert(vim.lsp.get_clients({ name = "vyred" })[1])
end

---@param settings table<string, any>
local function configure(settings)
  client().settings = { vyred = settings }
  client():notify("workspace/didChangeConfiguration", { settings = { vyred = settings } })
end

make_repository()
t.write(at("open.js"), plain)
t.write(at("closed.js"), plain)
t.write(at("loader.js"), 'require("./.git/hooks/run");\n')
t.write(at(".git/hooks/run"), "")
t.write(top .. "/store.js", "")
assert(vim.uv.fs_link(top .. "/store.js", at("shared.js")))

---@type string[]
local messages = {}
vim.lsp.handlers["window/showMessage"] = function(_, params)
  messages[#messages + 1] = params.message
end

vim.opt.runtimepath:append(arg[1])
vim.lsp.config("vyred", { root_dir = root })
vim.lsp.enable("vyred")
vim.cmd.edit(at("open.js"))
t.await_findings(at("open.js"), { "1:eval" })
t.await_findings(at("closed.js"), { "1:eval" })

t.step("writes through a hard link outside the root, and to a required file in .git", function()
  t.write(top .. "/store.js", plain)
  t.write(at(".git/hooks/run"), markup)
  t.await_findings(at("shared.js"), { "1:eval" })
  t.await_findings(at(".git/hooks/run"), { "1:document-write" })
end)

t.step("a mistake in .vyred.toml is on its line", function()
  t.write(at(".vyred.toml"), "version = 1\nexclude\194\160= []\n")
  t.await_findings(at(".vyred.toml"), { "2:configuration" })
  local message = vim.diagnostic.get(vim.fn.bufadd(at(".vyred.toml")))[1].message
  assert(message:find("no-break space", 1, true), message)
  t.write(at(".vyred.toml"), "version = 1\n")
  t.await_findings(at(".vyred.toml"), {})
end)

t.step("a bad setting gets a plain sentence", function()
  configure({ maxDiagnostics = "ten" })
  t.await(function()
    return messages[#messages]
  end, 'vyred: the settings are ignored: vyred.maxDiagnostics is "ten": use a whole number, 1 or more')
end)

t.step("a deleted file's buffer shows nothing until the file returns", function()
  assert(os.remove(at("open.js")))
  t.await_findings(at("open.js"), {})
  t.write(at("open.js"), plain)
  t.await_findings(at("open.js"), { "1:eval" })
end)

t.step("an open file changes on disk under onSave", function()
  configure({ run = "onSave" })
  assert(client():request_sync("vyred/status", nil, 60000))
  t.write(at("open.js"), markup)
  t.await_findings(at("open.js"), { "1:document-write" })
end)

t.step("the root's parent is renamed, and the root made again", function()
  assert(os.rename(top .. "/parent", top .. "/old"))
  make_repository()
  t.write(at("new.js"), plain)
  t.await_findings(at("new.js"), { "1:eval" })
  for _, name in ipairs({ "open.js", "closed.js", "shared.js" }) do
    t.await_findings(at(name), {})
  end
end)

t.finish()
