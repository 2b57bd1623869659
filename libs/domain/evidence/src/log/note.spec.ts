import { signerFromSeed } from '../../test/memory-log';
import { isSignedBy, parseNote, parseVerifierKey, signNote } from './note';

const [ours, theirs] = [
  signerFromSeed('aviso.example'),
  signerFromSeed('aviso.example', Buffer.alloc(32, 8)),
];

it('keeps a text that has blank lines, and the signature of each signer', () => {
  const note = parseNote(signNote('one\n\n— two AAAAAAAA\n', [ours, theirs]));

  expect(note.text).toBe('one\n\n— two AAAAAAAA\n');
  expect([ours, theirs].map(({ verifierKey }) => isSignedBy(note, parseVerifierKey(verifierKey)))).toEqual([
    true,
    true,
  ]);
});

it('is not signed by another key of the same name, nor once its text has changed', () => {
  const note = parseNote(signNote('one\n', [ours]));

  expect(isSignedBy(note, theirs)).toBe(false);
  expect(isSignedBy(note, { ...theirs, id: ours.id })).toBe(false);
  expect(isSignedBy({ ...note, text: 'two\n' }, ours)).toBe(false);
});

it.each([
  ['another name', (key) => `x${key}`],
  ['another id', (key) => key.replace(/\+\w{8}\+/, '+00000000+')],
  ['another key', (key) => key.slice(0, -44) + theirs.verifierKey.slice(-44)],
  ['another algorithm', (key) => `${key.slice(0, -44)}B${key.slice(-43)}`],
  ['its end cut off', (key) => key.slice(0, -1)],
])('refuses a verifier key with %s', (_, change) => {
  expect(parseVerifierKey(change(ours.verifierKey))).toBeUndefined();
});

it.each(['', 'one\n', 'one\n\n', 'one\n\n— name\n', 'one\n\n— name AAAAAAA\n', 'o\tne\n\n— name AAAAAAAA\n'])(
  'takes %j for no note',
  (text) => expect(parseNote(text)).toBeUndefined(),
);

it('signs nothing that other verifiers would refuse', () => {
  for (const text of ['no line feed', 'a\ttab\n', 'half a pair \ud83d\n'])
    expect(() => signNote(text, [ours])).toThrow(RangeError);
  for (const name of ['', 'two words', 'a+b']) expect(() => signerFromSeed(name)).toThrow(RangeError);
});
