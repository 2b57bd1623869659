import fc from 'fast-check';
import { cutMembers } from './cut';
import { skim } from './skim';
import { membersOf, readUnframed } from './unwrap';

/** It makes the array that it stands in long enough to be skipped, so that `JSON.parse` never sees what is beside it. */
const PADDING = `"${'x'.repeat(300)}"`;
const invoiceWith = (line) =>
  Buffer.concat([Buffer.from(`{"data":{"lines":[${PADDING},`), Buffer.from(line), Buffer.from(']}}')]);

function outcomeOf(read, bytes) {
  try {
    const parsed = read(bytes);
    return membersOf(parsed).map(({ name, bytes, depth }) => [name, bytes.toString('latin1'), depth]);
  } catch (error) {
    return error.message;
  }
}

test('the long parts of an invoice are left out of the value, and stay in the bytes', () => {
  const data = `{"estado":"SELLADO","lines":[${PADDING}],"año":[1],"issuer":{"name":${PADDING}},"seal":${PADDING}}`;
  const bytes = Buffer.from(`\r\n{ "t\\u0079pe" : "a.ñ", "data" : ${data} }\n`);

  const skimmed = skim(bytes);

  expect(skimmed.json).toEqual({
    type: 'a.ñ',
    data: { estado: 'SELLADO', lines: [], año: [1], issuer: {}, seal: JSON.parse(PADDING) },
  });
  expect(skimmed.members).toEqual(cutMembers(bytes));
});

test.each([
  ["Kafka Connect's envelope", `{"schema":null,"payload":{"data":{"estado":"SELLADO","seal":${PADDING}}}}`],
  ['an object after a byte-order mark', `\uFEFF${invoiceWith('1')}`],
  ["an object in a registry's frame", `\0\0\0\0\x07${invoiceWith('1')}`],
])('%s is read whole', (_name, text) => {
  expect(skim(Buffer.from(text))).toEqual(readUnframed(Buffer.from(text)));
});

test('a bare list of events is skimmed too', () => {
  expect(skim(Buffer.from(`[{"id":1,"data":{"seal":${PADDING}}},2]`)).json).toEqual([{ id: 1, data: {} }, 2]);
});

test('nesting of any depth is measured, and does not overflow the stack', () => {
  const bytes = invoiceWith('['.repeat(50_000) + ']'.repeat(50_000));
  expect(membersOf(skim(bytes))[0].depth).toBe(50_002);
});

test('every valid value is skipped without a second reading', () => {
  const texts = fc.oneof(
    fc
      .tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', ' ', '\t\r'))
      .map(([value, indent]) => JSON.stringify(value, null, indent)),
    fc.constantFrom('-0', '0e0', '1E+400', '168.00', '"\\u00F1\\/\\ud800"', '[ ]', '{ }', '{"a" :1 }'),
  );
  const property = fc.property(texts, (text) => {
    const bytes = invoiceWith(text);
    expect(skim(bytes).json).toEqual({ data: { lines: [] } });
    expect(outcomeOf(skim, bytes)).toEqual(outcomeOf(readUnframed, bytes));
  });
  fc.assert(property, { seed: 18, numRuns: 500 });
});

describe('it takes and refuses the same bodies as JSON.parse, in the same words', () => {
  const LINE = Buffer.from('{"a":[-0.5e+10,10,0,true,false,null],"ñ\\n":"\\u00e9","":{}}');
  const disagreeing = (bodies) =>
    bodies
      .filter((body) => String(outcomeOf(skim, body)) !== String(outcomeOf(readUnframed, body)))
      .map(String);

  test('with any one byte of a skipped line changed, added or lost', () => {
    const lines = [...LINE.keys()].flatMap((at) => [
      [...LINE].toSpliced(at, 1),
      ...Array.from({ length: 256 }, (_, byte) => [...LINE].toSpliced(at, 1, byte)),
      ...Array.from({ length: 128 }, (_, byte) => [...LINE].toSpliced(at, 0, byte)),
    ]);
    expect(disagreeing(lines.map(invoiceWith))).toEqual([]);
  });

  test('cut short anywhere, or with more after its end', () => {
    const whole = invoiceWith(LINE);
    const longer = [' ', '}', ',', '{}', '\0'].map((tail) => Buffer.from(whole + tail));
    expect(disagreeing([...[...whole.keys()].map((end) => whole.subarray(0, end)), ...longer])).toEqual([]);
  });

  test('with tokens in any order', () => {
    const token = fc.constantFrom(...'[]{},: -.e01', '"a"', '"a":', 'true', 'null');
    const lines = fc.sample(fc.array(token, { maxLength: 6 }), { seed: 18, numRuns: 10_000 });
    expect(disagreeing(lines.map((tokens) => invoiceWith(tokens.join(''))))).toEqual([]);
  });
});
