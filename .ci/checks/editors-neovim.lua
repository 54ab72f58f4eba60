-- Edits a policy as a user would, in a Neovim that is set up as docs/editors.md says.
local function expect(what, condition)
  assert(vim.wait(60000, condition, 20), what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
  print("ok: " .. what .. "\n")
end

local function set_line(n, text) vim.api.nvim_buf_set_lines(0, n - 1, n, true, { text }) end

local function only_diagnostic(line, text)
  return function()
    local all = vim.diagnostic.get(0)
    return #all == 1 and all[1].lnum == line - 1 and all[1].message:find(text, 1, true) ~= nil
  end
end

local function request(method, line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 60000, vim.api.nvim_get_current_buf()).result
end

local function offers(line, text, label)
  set_line(line, text .. " ")
  return vim.iter(request("textDocument/completion", line, #text)):any(function(item) return item.label == label end)
end

vim.fn.writefile({
  "use std",
  "ask pushes {",
  "  when run git psuh",
  '      matches "git push origin main"',
  '  ignores "git status"',
  "}",
}, "team.gate")
vim.cmd.edit("team.gate")
expect("an error on opening", only_diagnostic(3, "did you mean `push`?"))

expect("completion of programs", function() return offers(3, "  when run gi", "git") end)
expect("completion of flags", function() return offers(3, "  when run git push and flag --f", "--force") end)
expect("completion of sets", function() return offers(3, "  when run git push and target in ", "protected_branches") end)

set_line(3, '  when run git push and target "dev"')
expect("a failing case, before saving", only_diagnostic(4, "pushes does not match"))

set_line(3, "  when run git push and target in protected_branches")
expect("no diagnostic once it is mended", function() return #vim.diagnostic.get(0) == 0 end)
expect("the verdict on hover", function() return request("textDocument/hover", 4, 18).contents.value:find("^ask\n") ~= nil end)

vim.lsp.buf.format({ timeout_ms = 60000 })
expect("formatting", function() return vim.fn.getline(2) == "" and vim.fn.getline(5) == '  matches "git push origin main"' end)

vim.cmd.write()
vim.api.nvim_win_set_cursor(0, { 4, 40 })
vim.lsp.buf.definition()
expect("a definition in std", function() return vim.api.nvim_get_current_line():find("^set protected_branches") ~= nil end)
