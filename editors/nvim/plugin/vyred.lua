if vim.fn.has("nvim-0.11") == 1 then
  require("vyred").setup()
end
