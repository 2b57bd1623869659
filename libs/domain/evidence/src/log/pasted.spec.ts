import { MemoryLog, signerFromSeed } from '../../test/memory-log';
import { parseSignedCheckpoint } from './checkpoint';
import { findCheckpoints, findVerifierKeys } from './pasted';

const log = new MemoryLog([Buffer.from('a'), Buffer.from('b')]);
const note = log.checkpoint();

describe('a checkpoint', () => {
  it.each([
    ['as it was signed', note],
    ['by Notepad', `\uFEFF${note.trimEnd().replaceAll('\n', '\r\n')}`],
    ['quoted in a reply', `Hola:\n\n${note.replace(/^/gm, '> > ')}\nSaludos`],
    ['double-spaced, with hard spaces', note.replaceAll('\n', ' \n\n').replaceAll(' ', '\u00a0')],
    ['wrapped', note.replace(/ (\S+\n)$/, '\n$1')],
    ['in a fence, indented', `\`\`\`\n${note.replace(/^/gm, '    ')}\`\`\``],
    ...['-', '--', '\uFFFD', 'â€”', 'ÔÇö'].map((dash) => [
      `with ${dash} for its dash`,
      note.replace('—', dash),
    ]),
  ])('is found %s', (_, text) => {
    expect(findCheckpoints(text)).toEqual({ whole: [parseSignedCheckpoint(note)], hasDamaged: false });
  });

  it('is found beside others, and one that is incomplete is noticed', () => {
    const both = `January\n${log.checkpoint(1)}February\n${note}`;

    expect(findCheckpoints(both)).toMatchObject({ whole: [{ size: 1 }, { size: 2 }], hasDamaged: false });
    for (const damaged of [
      both.slice(0, -5),
      both.replace(/\n2\n./, '\n2\n'),
      both.replace(/\n2\n.*/, '\n2'),
    ])
      expect(findCheckpoints(damaged)).toMatchObject({ whole: [{ size: 1 }], hasDamaged: true });
  });
});

describe('a key', () => {
  const keys = [1, 2].map((byte) => signerFromSeed('aviso.example/1', Buffer.alloc(32, byte)).verifierKey);
  const json = JSON.stringify({ data: keys.map((verifier_key) => ({ verifier_key })) });

  it.each([
    ['on a line', `\uFEFF${keys.join('\r\n')}`],
    ['in a sentence', `La clave era «${keys[0]}», y ahora es ${keys[1]}.`],
    ['in a variable', `KEYS=${keys.join(',')}`],
    ["in the API's answer", json],
    ['in JSON that another program wrote again', json.replaceAll('+', '\\u002B').replaceAll('/', '\\/')],
  ])('is found %s', (_, text) => {
    const { whole, hasDamaged } = findVerifierKeys(text);
    expect([whole.map(({ verifierKey }) => verifierKey), hasDamaged]).toEqual([keys, false]);
  });

  it('is noticed if it was miscopied', () => {
    expect(findVerifierKeys(`${keys[0]}\n${keys[1].slice(1)}`)).toMatchObject({
      whole: [{}],
      hasDamaged: true,
    });
  });
});
