import { signerFromSeed } from '../../test/memory-log';
import { formatCheckpoint, judgeSignatures, parseCheckpoint, parseSignedCheckpoint } from './checkpoint';
import { signNote } from './note';

const checkpoint = { origin: 'aviso.example/acme/live', size: 2 ** 40, root: Buffer.alloc(32, 255) };
const text = formatCheckpoint(checkpoint);

it('writes three lines, and reads them with any that follow', () => {
  expect(text).toBe(`aviso.example/acme/live\n1099511627776\n${'/'.repeat(42)}8=\n`);
  expect(parseCheckpoint(`${text}an extension\n`)).toEqual(checkpoint);
});

it.each(['07', '-1', '1.0', '1e3', ' 7', '9007199254740993'])('refuses the size %j', (size) => {
  expect(parseCheckpoint(text.replace('1099511627776', size))).toBeUndefined();
});

it('is good under any one given key, unless another given key fails', () => {
  const [old, current, witness] = [1, 2, 3].map((byte) =>
    signerFromSeed('aviso.example', Buffer.alloc(32, byte)),
  );
  const signed = parseSignedCheckpoint(signNote(text, [witness, old]));
  const forged = parseSignedCheckpoint(signNote(text, [old, { ...witness, id: current.id }]));

  expect(judgeSignatures(signed, [current, old])).toEqual({ verdict: 'good', verifier: old });
  expect(judgeSignatures(signed, [current])).toEqual({ verdict: 'unknown_key' });
  expect(judgeSignatures(forged, [old, current])).toEqual({ verdict: 'bad' });
});
