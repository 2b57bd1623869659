import { buildInGo, judgeInGo, testWithSumdb } from '@aviso/harness/sumdb';
import { MemoryLog, signerFromSeed } from '../../test/memory-log';
import { decodeProof } from './base64';
import { judgeSignatures, parseSignedCheckpoint } from './checkpoint';
import { hashLeaf } from './hashes';
import { parseVerifierKey } from './note';
import { provesConsistency, provesInclusion } from './proofs';

const seed = Buffer.alloc(32, 42);
const entries = Array.from({ length: 21 }, (_, index) => Buffer.from(`asiento nº ${index}`));
const log = new MemoryLog(entries, signerFromSeed('aviso.example/ñ', seed));
const pairs = entries.flatMap((_, last) => entries.slice(0, last + 1).map((_, index) => [index, last + 1]));
const extension = (from, to) => ({
  earlier: log.checkpoint(from),
  proof: log.consistency(from, to),
  checkpoint: log.checkpoint(to),
});

function holdsHere({ entry, index, earlier, proof, checkpoint }, key) {
  const open = (note) => {
    const opened = parseSignedCheckpoint(note);
    return opened && judgeSignatures(opened, [parseVerifierKey(key)]).verdict === 'good' ? opened : undefined;
  };
  const [head, hashes] = [open(checkpoint), decodeProof(proof)];
  if (!head) return false;
  if (earlier) return open(earlier) !== undefined && provesConsistency(hashes, open(earlier), head);
  return provesInclusion(hashes, { index, hash: hashLeaf(Buffer.from(entry, 'base64')) }, head);
}

testWithSumdb('makes the same key, checkpoints and proofs as Go, and accepts those of Go', () => {
  const theirs = buildInGo({
    keyName: log.signer.name,
    seed: seed.toString('base64'),
    origin: log.origin,
    entries: entries.map((entry) => entry.toString('base64')),
  });

  expect(theirs.key).toBe(log.signer.verifierKey);
  expect(theirs.receipts).toEqual(pairs.map(([index, size]) => log.receipt(index, size)));
  expect(theirs.extensions).toMatchObject(pairs.map(([index, size]) => extension(index + 1, size)));
  expect([...theirs.receipts, ...theirs.extensions].filter((claim) => !holdsHere(claim, theirs.key))).toEqual(
    [],
  );
});

testWithSumdb('has its claims accepted by Go, and refuses what Go refuses', () => {
  const [receipt, grown] = [log.receipt(5, 21), extension(6, 21)];
  const noted = (change) => ({ ...receipt, checkpoint: change(receipt.checkpoint) });
  const stranger = new MemoryLog(entries, signerFromSeed('witness.example'));
  const strangersLine = stranger.checkpoint(21).split('\n\n')[1];
  const rewritten = new MemoryLog(entries.with(2, Buffer.from('another')), log.signer);
  const sound = [receipt, grown, log.receipt(0, 1), extension(21, 21), noted((note) => note + strangersLine)];
  const spoilt = [
    { ...receipt, entry: log.receipt(6).entry },
    { ...receipt, index: 4 },
    { ...receipt, index: 21 },
    { ...receipt, proof: receipt.proof.slice(1) },
    { ...receipt, proof: [...receipt.proof, receipt.proof[0]] },
    { ...grown, proof: grown.proof.toReversed() },
    { ...grown, earlier: rewritten.checkpoint(6) },
    { earlier: grown.checkpoint, proof: grown.proof, checkpoint: grown.earlier },
    stranger.receipt(5, 21),
    noted((note) => note.replace('\n21\n', '\n22\n')),
    noted((note) => note.replace('acme', 'acne')),
    noted((note) => note.replace('—', '-')),
    noted((note) => note.replaceAll('\n', '\r\n')),
    noted((note) => note.trimEnd()),
    noted((note) => `${note}— witness.example AAAA\n`),
    noted((note) => `${note}— wit\x07ness AAAAAAAA\n`),
  ];
  const expected = [...sound.map(() => true), ...spoilt.map(() => false)];
  const key = log.signer.verifierKey;

  expect(judgeInGo([key], [...sound, ...spoilt]).map((verdict) => verdict === 'ok')).toEqual(expected);
  expect([...sound, ...spoilt].map((claim) => holdsHere(claim, key))).toEqual(expected);
});
