local M = {}

local types = { "E", "W", "I", "N" }

---Fills the quickfix list with the findings of the whole workspace, gravest first, and opens it.
function M.to_quickfix()
  local findings = vim.tbl_filter(function(diagnostic)
    return diagnostic.source == "vyred"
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
    return {
      bufnr = finding.bufnr,
      lnum = finding.lnum + 1,
      col = finding.col + 1,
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
