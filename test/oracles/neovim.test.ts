import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { installBundle } from '../support/bundle';
import { program } from '../support/programs';

const [, documented] = /```lua\n(.*?)```/s.exec(readFileSync(path.join(__dirname, '../../docs/neovim.md'), 'utf8'));

const session = `
local function ask(method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(0) }
  local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 30000) or {})
  return answer and answer.result
end
local function codes()
  return vim.tbl_map(function(diagnostic) return diagnostic.code end, vim.diagnostic.get(0))
end

local seen = {}
vim.cmd('edit sum.sa')
vim.wait(30000, function() return #codes() > 0 end)
seen.before = codes()
vim.api.nvim_buf_set_lines(0, 5, 6, true, { ' MPY x, x, scaled' })
vim.wait(30000, function() return #codes() == 0 end)
seen.after = codes()
vim.wait(30000, function()
  seen.hover = ask('hover', { position = { line = 3, character = 1 } })
  return vim.inspect(seen.hover):find('II = ') ~= nil
end)
seen.lenses = ask('codeLens', {})
vim.fn.writefile({ vim.json.encode(seen) }, 'seen.json')
`;

test('Neovim, set up as the docs say, gets diagnostics as it edits, a hover and a lens', async () => {
  const installed = await installBundle();
  installed.write('bin/slotwise', `#!/bin/sh\nexec "${process.execPath}" "${installed.script}" "$@"\n`);
  chmodSync(installed.path('bin/slotwise'), 0o755);
  installed.write('init.lua', documented);
  installed.write('session.lua', session);
  // The default CPU has floating point, so only the documented setting makes this an error.
  installed.write('sum.sa', program('linear C6000').replace('MPY', 'MPYSP'));

  const PATH = installed.path('bin') + path.delimiter + process.env.PATH;
  execFileSync('nvim', ['--headless', '-n', '-i', 'NONE', '-u', 'init.lua', '-c', 'luafile session.lua', '-c', 'qa!'], {
    cwd: installed.folder,
    env: { PATH, HOME: installed.folder },
    timeout: 120_000,
  });
  const { before, after, hover, lenses } = JSON.parse(readFileSync(installed.path('seen.json'), 'utf8'));
  installed.remove();
  expect(before).toHaveLength(1);
  expect(Object.values(after)).toEqual([]);
  expect(hover.contents.value).toContain('II = 1');
  expect(JSON.stringify(lenses)).toContain('II = 1');
});
