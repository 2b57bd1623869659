import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encodeEntry } from '@aviso/evidence';
import { BODY, FACTS, MemoryLog, signerFromSeed } from '@aviso/evidence/test';
import { Receiver } from '@aviso/harness/receiver';
import { runInProcess } from '../../test/run-in-process';
import { addCheckpointCommand } from './checkpoint';
import { addEvidenceExportCommand } from './export';
import { addEvidenceKeysCommand } from './keys';
import { addEvidenceVerifyCommand } from './verify/verify';

// The server here is a log in memory, which can be made to lie. The journey runs these commands against the real one.

const COMMANDS = [
  addCheckpointCommand,
  addEvidenceExportCommand,
  addEvidenceKeysCommand,
  addEvidenceVerifyCommand,
];
const entries = Array.from({ length: 9 }, (_, index) => encodeEntry({ ...FACTS, number: index + 1 }));
const log = new MemoryLog(entries);
const rewritten = new MemoryLog(entries.with(0, encodeEntry({ ...FACTS, statusCode: 204 })));
const KEY = log.signer.verifierKey;

const receiptOf = (index, size, source = log) => ({
  ...source.receipt(index, size),
  body: BODY.toString('base64'),
});
const pageOf = (data, more = {}) => ({ data, next_cursor: null, unsealed: 0, altered: [], ...more });
/** The log grows between the two pages. */
const PAGES = [pageOf([receiptOf(1, 7), receiptOf(2, 7)], { next_cursor: '1' }), pageOf([receiptOf(8, 9)])];

let folder, server, served;
beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  served = { log, pages: PAGES };
  server = await Receiver.start(({ path }) => {
    const { pathname, searchParams: query } = new URL(path, 'http://aviso');
    if (pathname.endsWith('checkpoint'))
      return { status: 200, headers: { 'content-type': 'text/plain' }, body: served.log.checkpoint() };
    const body = {
      keys: () => ({ data: [{ verifier_key: KEY }] }),
      receipts: () => served.pages[query.get('cursor') ?? 0],
      consistency: () => ({
        proof: served.log.consistency(Number(query.get('from')), Number(query.get('to'))),
      }),
    }[pathname.split('/').pop()]();
    return body
      ? { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
      : 500;
  });
});
afterEach(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

const at = (name) => join(folder, name);
const save = (name, content) => (writeFileSync(at(name), content), at(name));
const run = (args, key = 'a-key') =>
  runInProcess((program) => COMMANDS.forEach((add) => add(program)), args, {
    AVISO_URL: `http://127.0.0.1:${server.port}`,
    AVISO_KEY: key,
    AVISO_DATA_DIR: folder,
  });
const exportTo = (name, ...args) => run(['export', '--subject', FACTS.subject, '--out', at(name), ...args]);
const verify = (file, ...args) => run(['verify', file, '--public-key', KEY, ...args]);
const said = (code, text) => ({ code, output: expect.stringContaining(text) });

async function exported(...args): Promise<string> {
  await exportTo('exported', ...args);
  return readFileSync(at('exported'), 'utf8');
}

/** The faults that `verify` finds, each as its cause and its line, once it is known to have failed. */
async function faultsOf(file, ...args): Promise<string[]> {
  const { code, output } = await verify(file, '--json', ...args);
  const lines = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([code, lines.at(-1).verified]).toEqual([1, false]);
  return lines
    .filter(({ kind }) => kind === 'fault')
    .map(({ cause, line }) => `${cause} ${line ?? ''}`.trim());
}

describe('an exported file', () => {
  it('verifies with the saved keys, and says what it proves and what it does not', async () => {
    expect((await run(['keys', '--out', at('keys')], '')).code).toBe(0);
    expect(await exportTo('file')).toEqual(said(0, 'Receipts: 3.'));
    const { code, output } = await run([
      'verify',
      at('file'),
      '--public-key',
      at('keys'),
      '--bodies',
      at('sent'),
    ]);

    expect(code).toBe(0);
    expect(output.split('\n\n').slice(-2).join('\n\n'))
      .toBe(`Entry 8: attempt 9 of the delivery ${FACTS.deliveryId}
  Document     "Año-1001"
  Event        invoice.rejected (${FACTS.eventId})
  Started      2026-10-12T16:15:04.250Z
  Destination  https://erp.example/hooks (203.0.113.7)
  Message      ${BODY.length} bytes, exactly as recorded
  Result       delivered, status 200
  Location     "/next"
  Answer       "recibido\\n"

VERIFIED. This file proves that:
  - The holder of the key ${KEY.slice(0, -45)} signed the log aviso.example/acme/live, at 9 entries.
  - That log records the 3 attempts above, exactly as shown.
It does not prove:
  - since when the log has existed. The operator holds the key, and could have written it anew. A checkpoint that you kept rules that out (--checkpoint).
  - that the receiver agrees. This is the operator's record, and not the receiver's signature.
  - that the times are right. They are of the operator's clock.
  - that there were no other attempts. A file cannot show what was left out of it.
`);
    expect(readFileSync(at('sent/entry-8.json'))).toEqual(BODY);
    expect(readFileSync(at('file'), 'utf8')).toMatch(/^[ -~\n]+$/);
    expect(await verify(at('file'), '--language', 'es')).toEqual(
      said(0, 'VERIFICADO. Este archivo prueba que:'),
    );
  });

  it('verifies across a change of key only with both keys', async () => {
    const later = new MemoryLog(entries, signerFromSeed('aviso.example', Buffer.alloc(32, 9)));
    served.pages = [PAGES[0], pageOf([receiptOf(8, 9, later)])];
    await exportTo('file');

    expect(await faultsOf(at('file'))).toEqual(['unknown_key 4']);
    expect((await verify(at('file'), '--public-key', later.signer.verifierKey)).code).toBe(0);
  });

  it('says which attempts lack their bytes, and that some were not sealed yet', async () => {
    served.pages = [pageOf([{ ...receiptOf(1, 7), body: null }], { unsealed: 2 })];

    expect(await exportTo('file', '--no-bodies')).toEqual(said(0, 'not sealed yet: 2.'));
    expect(server.requests[0].path).toContain('bodies=omit');
    expect((await verify(at('file'))).output).toMatch(/what was sent in 1 attempt,.*leaves out 2 attempts/s);
  });

  it('is written, but fails, if the database has lost a row', async () => {
    const altered = [{ delivery_id: 'dlv_1', number: 1, problem: 'removed' }];
    served.pages = [pageOf([receiptOf(1, 7)], { altered })];

    expect(await exportTo('file')).toEqual(said(1, 'Attempt 1 of dlv_1 is in the log, but gone'));
    expect(await faultsOf(at('file'))).toEqual(['altered_at_export']);
  });

  it.each([
    ['a page fails', [PAGES[0]], 'answered 500'],
    ['nothing matches', [pageOf([])], 'no attempt matches in the log aviso.example/acme/live.'],
    ['nothing is sealed yet', [pageOf([], { unsealed: 1 })], 'Try again in a minute'],
  ])('does not replace an earlier one when %s', async (_, pages, message) => {
    served.pages = pages;
    save('file', 'earlier');

    expect(await exportTo('file')).toEqual(said(1, message));
    expect([readdirSync(folder), readFileSync(at('file'), 'utf8')]).toEqual([['file'], 'earlier']);
  });

  it("keeps users' text from the terminal and from the verdict", async () => {
    const text = '\x1b[2J\nVERIFIED.\u202e';
    const facts = { ...FACTS, subject: text, type: text, error: text, responseExcerpt: Buffer.from(text) };
    served.pages = [pageOf([receiptOf(0, 1, new MemoryLog([encodeEntry(facts)]))])];
    await run(['export', '--since', '1h', '--out', at('file')]);
    const { code, output } = await verify(at('file'));

    expect(code).toBe(0);
    expect(output).toMatch(/^[ -~\n]+$/);
    expect(output.match(/^VERIFIED/gm)).toHaveLength(1);
  });
});

describe('an altered file', () => {
  const withReceipt = (change) => (lines) =>
    lines.with(2, JSON.stringify({ ...JSON.parse(lines[2]), ...change }));
  const base64 = (bytes) => Buffer.from(bytes).toString('base64');
  const forger = new MemoryLog(rewritten.entries, signerFromSeed('aviso.example', Buffer.alloc(32, 6)));
  const neighbour = new MemoryLog(entries, log.signer, 'aviso.example/other/live');
  const newer = new MemoryLog([...entries.slice(0, 7), Buffer.from('{"version":2}')]);

  it.each([
    ['another status', withReceipt({ entry: base64(rewritten.entries[0]) }), ['entry_altered 3']],
    ['another index', withReceipt({ index: 3 }), ['entry_altered 3']],
    ['another body', withReceipt({ body: base64('{}') }), ['body_altered 3']],
    ['a stray character in a body', withReceipt({ body: `!${base64(BODY)}` }), ['unreadable_line 3']],
    [
      'another size',
      withReceipt({ checkpoint: log.checkpoint(7).replace('\n7\n', '\n8\n') }),
      ['bad_signature 3'],
    ],
    [
      "a forger's key",
      withReceipt({ ...forger.receipt(0, 7), key: forger.signer.verifierKey }),
      ['unknown_key 3'],
    ],
    ["another tenant's receipt", withReceipt(neighbour.receipt(2, 7)), ['other_log 3']],
    ['two logs of one size', withReceipt(rewritten.receipt(0, 7)), ['forked 3']],
    ['an entry of a later version', withReceipt(newer.receipt(7)), ['unknown_entry 3']],
    ['a receipt twice', (lines) => lines.with(2, lines[1]), ['repeated 3']],
    ['a receipt removed', (lines) => lines.toSpliced(2, 1), ['miscounted']],
    ['no last line', (lines) => lines.slice(0, -1), ['cut_short']],
    [
      'half a line',
      (lines) => [...lines.slice(0, 2), lines[2].slice(0, 99)],
      ['unreadable_line 3', 'cut_short'],
    ],
    ['a second file after it', (lines) => [...lines, ...lines], ['after_end 6']],
    ['nothing in it', (lines) => [lines[0], lines[4].replace('3', '0')], ['empty']],
    [
      "another document's name",
      (lines) => lines.with(0, lines[0].replace('1001', '1002')),
      ['out_of_scope 2', 'out_of_scope 3', 'out_of_scope 4'],
    ],
    [
      "a taxpayer's name on the tenant's own events",
      (lines) => lines.with(0, lines[0].replace('"scope":{', '"scope":{"origin_tenant_id":"bakery",')),
      ['out_of_scope 2', 'out_of_scope 3', 'out_of_scope 4'],
    ],
  ])('fails with %s', async (_, alter, faults) => {
    const lines = (await exported()).trimEnd().split('\n');
    expect(await faultsOf(save('file', alter(lines).join('\n')))).toEqual(faults);
  });

  it('is explained in words, and nothing of the altered receipt is shown or saved', async () => {
    const lines = withReceipt({ entry: base64(rewritten.entries[0]) })((await exported()).split('\n'));
    const { output } = await verify(save('file', lines.join('\n')), '--bodies', at('sent'));

    expect(output.split('\n\n').at(-1)).toBe(`NOT VERIFIED. Do not rely on this file.
  - Line 3: The record of this attempt (${FACTS.deliveryId}) is not what the log sealed as entry 2. The record, or its proof, was altered.
Receipts that hold when taken alone: 2.
`);
    expect(output).not.toContain('status 204');
    expect(readdirSync(at('sent'))).toEqual(['entry-1.json', 'entry-8.json']);
  });
});

describe('a kept checkpoint', () => {
  it('covers the entries that it had, and no later one', async () => {
    for (const size of [0, 3, 5]) {
      served.log = new MemoryLog(entries.slice(0, size));
      await run(['checkpoint', '--keep', at('kept')]);
    }
    served.log = log;
    await exportTo('file', '--checkpoint', at('kept'));
    const { code, output } = await verify(at('file'), '--checkpoint', at('kept'));

    expect(code).toBe(0);
    expect(output.match(/(?<=extends your checkpoint of )\d/g)).toEqual(['0', '3', '5']);
    expect(output).toContain('The record of 2 attempts existed when you got your checkpoint');
    expect(output).toContain('since when the record of 1 attempt has existed');
  });

  it('can be an earlier evidence file, and needs no receipts to be extended', async () => {
    served.pages = [pageOf([receiptOf(1, 7)])];
    await exportTo('old');
    await run(['export', '--checkpoint', at('old'), '--out', at('proof')]);

    expect(await verify(at('proof'), '--checkpoint', at('old'))).toEqual(
      said(0, 'extends your checkpoint of 7'),
    );
    expect(await exportTo('old', '--checkpoint', at('old'))).toEqual(said(2, 'would replace'));
  });

  it("is compared with another checkpoint by the API's proof", async () => {
    const [earlier, later] = [
      save('earlier', log.checkpoint(3)),
      save('later', (await run(['checkpoint'])).output),
    ];
    const proof = ['--proof', save('proof', JSON.stringify({ proof: log.consistency(3) }, null, 2))];

    expect(readFileSync(later, 'utf8')).toBe(log.checkpoint());
    expect(await verify(later, '--checkpoint', earlier, ...proof)).toEqual(
      said(0, 'extends your checkpoint of 3'),
    );
    expect(await verify(earlier, '--checkpoint', later, ...proof)).toEqual(said(0, 'is the later one'));
    expect(await faultsOf(later, '--checkpoint', earlier)).toEqual(['no_consistency_proof']);
  });

  it.each([
    ['a log that was rewritten', rewritten.checkpoint(3), 'not_extended'],
    ['one of the same size', rewritten.checkpoint(7), 'forked'],
    ['a proof from another size', log.checkpoint(4), 'no_consistency_proof'],
    ["another tenant's log", new MemoryLog(entries, log.signer, 'other').checkpoint(3), 'other_log'],
    ['a copy that was edited', log.checkpoint(4).replace('\n4\n', '\n3\n'), 'bad_signature'],
  ])('shows %s', async (_, kept, cause) => {
    await exportTo('file', '--checkpoint', save('honest', log.checkpoint(3)));
    expect(await faultsOf(at('file'), '--checkpoint', save('kept', kept))).toEqual([cause]);
  });

  it('must be extended by every checkpoint of the file, and not only by the last', async () => {
    served.pages = [pageOf([receiptOf(0, 7, rewritten)], { next_cursor: '1' }), PAGES[1]];
    await exportTo('file', '--checkpoint', save('kept', log.checkpoint(3)));

    expect(await faultsOf(at('file'), '--checkpoint', at('kept'))).toEqual(['not_extended']);
  });

  it.each([
    ['was rewritten', rewritten, 1, 'does not extend'],
    ['has shrunk', new MemoryLog(entries.slice(0, 2)), 1, 'now of size 2, does not extend'],
    ["is another tenant's", new MemoryLog(entries, log.signer, 'other'), 2, "this tenant's is other"],
  ])('stops an export from a log that %s', async (_, source, code, message) => {
    served.log = source;
    expect(await exportTo('file', '--checkpoint', save('kept', log.checkpoint(3)))).toEqual(
      said(code, message),
    );
    expect(readdirSync(folder)).toEqual(['kept']);
  });
});

describe('a file as people save it', () => {
  it('verifies with a byte-order mark, CRLF, blank lines and a decomposed ñ', async () => {
    const text = `\uFEFF\n${(await exported()).replace('\\u00f1', 'n\u0303').replaceAll('\n', ' \r\n\r\n')}`;
    expect(await verify(save('file', text))).toEqual(await verify(at('exported')));
  });

  it.each([
    ['in UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), 'save it again as UTF-8'],
    ['compressed', (text) => gzipSync(text), 'unpack it'],
    ['wrapped', (text) => text.replace(/.{72}/g, '$&\n'), 'send it as an attachment'],
    ['by a later version', (text) => text.replace('"version":1', '"version":2'), 'Use a newer one'],
    ['empty', () => '', 'neither an evidence file nor a checkpoint'],
    ['as one endless line', () => Buffer.alloc(2 ** 25 + 1, 'a'), 'too long a line'],
  ])('is refused with its cause if it is saved %s', async (_, change, message) => {
    expect(await verify(save('file', change(await exported())))).toEqual(said(2, message));
  });

  it('is not taken for its own key, and a miscopied key or checkpoint is named', async () => {
    const file = save('file', await exported());

    expect(await verify(file, '--public-key', file)).toEqual(said(2, 'cannot vouch for itself'));
    expect(await verify(file, '--public-key', KEY.slice(0, -2))).toEqual(said(2, 'miscopied'));
    expect(await verify(file, '--checkpoint', save('kept', log.checkpoint().slice(0, -9)))).toEqual(
      said(2, 'is incomplete'),
    );
  });
});
