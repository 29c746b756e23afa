local M = {}

local types = { "E", "W", "I", "N" }

---Fills the quickfix list with the findings of the whole workspace, gravest first, and opens it.
function M.to_quickfix()
  local findings = vim.tbl_filter(function(diagnostic)
    -- An open entry repeats what its archive has.
    return diagnostic.source == "vyred" and not require("vyred.entry").is_shown_in(diagnostic.bufnr)
  end, vim.diagnostic.get())
  table.sort(findings, function(a, b)
    if a.severity ~= b.severity then
      return a.severity < b.severity
    elseif a.bufnr ~= b.bufnr then
      return vim.api.nvim_buf_get_name(a.bufnr) < vim.api.nvim_buf_get_name(b.bufnr)
    end
    return a.lnum < b.lnum or a.lnum == b.lnum and a.col < b.col
  end)
  local items = vim.tbl_map(function(finding)
    local entry = require("vyred.entry").location(finding)
    return {
      bufnr = entry and vim.uri_to_bufnr(entry.uri) or finding.bufnr,
      module = entry and vim.fn.fnamemodify(vim.api.nvim_buf_get_name(finding.bufnr), ":."),
      lnum = (entry and entry.range.start.line or finding.lnum) + 1,
      col = (entry and entry.range.start.character or finding.col) + 1,
      type = types[finding.severity],
      text = ("%s [%s]"):format(finding.message, finding.code),
    }
  end, findings)
  vim.fn.setqflist({}, " ", { title = "vyred", items = items })
  if #items == 0 then
    vim.notify("vyred: no findings")
  end
  vim.cmd("botright cwindow")
end

return M
