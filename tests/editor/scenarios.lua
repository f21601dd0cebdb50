-- Every file has CRLF, and text before its rules that UTF-8 and UTF-16 count differently.

local ERROR, WARNING, HINT = 1, 2, 4
local messages, shown, client = {}, nil, nil

local function same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function has(text, part)
  assert(text:find(part, 1, true), text .. " lacks " .. part)
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function eventually(condition)
  local found
  local is_met = vim.wait(120000, function()
    found = condition()
    return found and true or false
  end, 10)
  assert(is_met, vim.inspect({ lines(), vim.diagnostic.get(0), messages }))
  return found
end

local function open(text)
  vim.fn.writefile(vim.split(text:gsub("\n", "\r\n"):gsub("\n$", ""), "\n"), "é.opt")
  vim.cmd("edit é.opt")
  same(vim.bo.fileformat, "dos")
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.window.showDocument = { support = true }
  local id = vim.lsp.start_client({
    cmd = { vim.env.PEEP, "lsp" },
    capabilities = capabilities,
    flags = { debounce_text_changes = 0 },
    handlers = {
      ["window/showMessage"] = function(_, it)
        table.insert(messages, it.message)
      end,
      ["window/showDocument"] = function(_, it)
        shown = table.concat(vim.fn.readfile(vim.uri_to_fname(it.uri)), "\n")
        return { success = true }
      end,
    },
  })
  vim.lsp.buf_attach_client(0, id)
  client = vim.lsp.get_client_by_id(id)
  eventually(function()
    return client.initialized
  end)
end

local function set(line, text)
  vim.api.nvim_buf_set_lines(0, line - 1, line, true, { text })
end

-- The diagnostic of a severity on a line, with the text that it covers.
local function finding(line, severity)
  local it = vim.diagnostic.get(0, { lnum = line - 1, severity = severity })[1]
  return it and { message = it.message, text = lines()[line]:sub(it.col + 1, it.end_col) }
end

local function await(line, severity)
  return eventually(function()
    return finding(line, severity)
  end)
end

local function request(method, params)
  local reply = client.request_sync(method, params, 120000, 0)
  return reply.result, reply.err
end

-- Asks at the first place where a line has some text.
local function ask(method, line, text, more)
  vim.api.nvim_win_set_cursor(0, { line, assert(lines()[line]:find(text, 1, true)) - 1 })
  local params = vim.lsp.util.make_position_params()
  params.range = { start = params.position, ["end"] = params.position }
  return request("textDocument/" .. method, vim.tbl_extend("force", params, more or {}))
end

local function act(line, text, title)
  for _, action in ipairs(ask("codeAction", line, text, { context = { diagnostics = {} } })) do
    if vim.startswith(action.title, title) then
      if action.edit then
        return vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
      end
      return request("workspace/executeCommand", action)
    end
  end
  error("there is no action " .. title)
end

local function await_line(text)
  eventually(function()
    return vim.tbl_contains(lines(), text)
  end)
end

local TWO = [[
Name: größe 😀 ; ü
%r = add %x, 0 ; 😀
=>
%r = %x

Name: sub_of_neg
%n = sub 0, %y
%r = sub %x, %n
=>
%r = add %x, %y
]]

local scenarios = {}

function scenarios.errors()
  open(TWO)
  set(2, "%r = adx %x, 0")
  local typo = await(2, ERROR)
  same(typo.text, "adx")
  has(typo.message, "did you mean `add`")
  await(6, HINT)
  set(2, "%r = fadd i8 %x, 0")
  eventually(function()
    return finding(2, ERROR) and finding(2, ERROR).text ~= "adx"
  end)
  assert(finding(6, HINT))
end

function scenarios.verdicts()
  open(TWO)
  same(await(1, HINT).text, "Name: größe 😀")
  has(await(6, HINT).message, "proved")
  set(10, "%r = add nsw %x, %y")
  local wrong = await(10, ERROR)
  same(wrong.text, "nsw")
  has(wrong.message, "input: %")
  assert(finding(1, HINT) and not finding(6, HINT))
end

function scenarios.hovers()
  open(TWO .. "\nName: c\nPre: isPowerOf2(C)\n%r = icmp ult i8 %x, C\n=>\n%r = false\n")
  local function hover(line, text)
    return ask("hover", line, text).contents.value
  end
  has(hover(7, "%y"), "i1 to i")
  has(hover(14, "%x"), "i8")
  has(hover(7, "sub"), "difference")
  has(hover(14, "ult"), "less than")
  has(hover(13, "isPowerOf2"), "one bit")
  await(1, HINT)
  has(hover(1, "😀"), "Proved")
  same(ask("hover", 1, "😀").range["end"], { line = 0, character = 14 })
end

function scenarios.completion()
  open(TWO)
  local function offers(typed, word)
    set(10, "%r = " .. typed .. " ")
    local params = vim.lsp.util.make_position_params()
    params.position = { line = 9, character = 5 + #typed }
    local labels = vim.tbl_map(function(item)
      return item.label
    end, (request("textDocument/completion", params)))
    assert(vim.tbl_contains(labels, word), word .. " is not in " .. vim.inspect(labels))
  end
  offers("us", "usub_sat")
  offers("add n", "nsw")
  offers("icmp s", "sgt")
  offers("m_", "m_Add")
  offers("add %", "%n")
end

function scenarios.navigation()
  open(TWO)
  same(ask("definition", 8, "%n").range.start, { line = 6, character = 0 })
  same(#ask("references", 8, "%x", { context = { includeDeclaration = true } }), 2)
  vim.lsp.util.apply_workspace_edit(ask("rename", 8, "%x", { newName = "%left" }), "utf-16")
  same({ lines()[2], lines()[8], lines()[10] }, { "%r = add %x, 0 ; 😀", "%r = sub %left, %n", "%r = add %left, %y" })
  local _, refusal = ask("rename", 8, "%n", { newName = "%y" })
  has(refusal.message, "already has")
  local symbols = ask("documentSymbol", 1, "N")
  same({ symbols[1].name, symbols[2].name, symbols[2].range["end"].line }, { "größe 😀", "sub_of_neg", 9 })
end

function scenarios.formatting()
  open(TWO)
  local before = lines()
  set(8, "  %r=sub   %x,%n")
  local edits = ask("formatting", 1, "N", { options = { tabSize = 2, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")
  same(lines(), before)
end

function scenarios.repairs()
  open(TWO .. "\nName: logic\n%r = select %a, i1 %b, false\n=>\n%r = and %a, %b\n")
  await(15, ERROR)
  act(15, "and", "Require")
  same(lines()[13], "Pre: isNotPoison(%b)")
  await(12, HINT)
  set(10, "%r = add nsw %x, %y")
  await(10, ERROR)
  act(10, "nsw", "Remove")
  same(lines()[10], "%r = add %x, %y")
  act(7, "%n", "Show the generated Rust")
  has(
    eventually(function()
      return shown
    end),
    "fn sub_of_neg"
  )
end

function scenarios.inference()
  open([[
; 😀
Name: shift
%r = mul i8 %x, C
=>
%r = shl %x, log2(C)

Name: last
%r = or %x, %x
=>
%r = %x

define i8 @src(i8 %x) {
  %r = xor i8 %x, %x
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  ret i8 0
}
]])
  act(13, "xor", "Turn this pair into a rule")
  await_line("%r = xor %x, %x")
  await(12, HINT)
  act(3, "mul", "Infer the precondition")
  await_line("Pre: isPowerOf2(C)")
  await(2, HINT)
end

function scenarios.saving()
  open([[
Name: there 😀
%r = shl %x, 1
=>
%r = add %x, %x

Name: first
%r = sdiv %x, 1
=>
%r = %x

Name: hidden
%r = sdiv i8 %x, 1
=>
%r = %x
]])
  vim.cmd("write")
  has(await(1, WARNING).message, "for ever")
  has(await(11, WARNING).message, "`first`")
end

function scenarios.without_a_prover()
  open(TWO)
  eventually(function()
    return messages[1]
  end)
  has(messages[1], "peep-verify")
  set(4, "%r = or %x, %x")
  set(10, "%r = add %x, %z")
  same(await(10, ERROR).text, "%z")
  has(ask("hover", 2, "add").contents.value, "sum")
  vim.wait(300)
  same(#messages, 1)
end

function scenarios.stalled_proofs()
  local rule = "Name: stalls %d\n%%r = and %%x, %%x\n=>\n%%r = %%x\n"
  open(rule:format(1) .. rule:format(2) .. rule:format(3) .. TWO)
  await(13, HINT)
  set(22, "%r = add nsw %x, %y")
  await(22, ERROR)
  vim.api.nvim_buf_set_lines(0, 0, 12, true, {})
  eventually(function()
    return #vim.tbl_filter(function(pid)
      return vim.loop.kill(tonumber(pid), 0) == 0
    end, vim.fn.readfile("stalled")) == 0
  end)
end

scenarios[vim.env.SCENARIO]()
client.stop()
eventually(function()
  return client.is_stopped()
end)
vim.cmd("qall!")
