local M = {}

---The groups set no foreground, so the colour from treesitter or syntax shows through.
local function set_groups()
  vim.api.nvim_set_hl(0, "VyredSink", { default = true, bold = true })
  vim.api.nvim_set_hl(0, "VyredEncoded", { default = true, italic = true, underdotted = true })
  vim.api.nvim_set_hl(0, "@lsp.mod.sink", { default = true, link = "VyredSink" })
  vim.api.nvim_set_hl(0, "@lsp.mod.encoded", { default = true, link = "VyredEncoded" })
end

function M.define()
  set_groups()
  vim.api.nvim_create_autocmd("ColorScheme", {
    group = vim.api.nvim_create_augroup("vyred.colours", {}),
    callback = set_groups,
  })
end

---Neovim paints semantic tokens over treesitter, and vyred's types are the coarser ones. Under names that no
---colour scheme knows they paint nothing, and the modifiers still apply.
---@param client vim.lsp.Client
function M.narrow(client)
  local mode = vim.tbl_get(client.settings, "vyred", "semanticTokens")
    or vim.tbl_get(client.config, "init_options", "semanticTokens")
    or "marks"
  local provider = client.server_capabilities.semanticTokensProvider
  if mode == "never" then
    client.server_capabilities.semanticTokensProvider = nil
  elseif mode ~= "always" and provider then
    provider.legend.tokenTypes = vim.tbl_map(function(name)
      return "vyred_" .. name
    end, provider.legend.tokenTypes)
  end
end

return M
