import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { decodeBase64 } from './base64';
import { sha256 } from './hashes';

/** Signed notes with Ed25519 keys, as c2sp.org/signed-note defines them. */

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;
const KEY_NAME = /^[^\s+\p{Cc}]+$/u;
const VERIFIER_KEY = /^([^\s+]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})$/;
const SIGNATURE_LINE = /^— ([^\s+]+) (\S+)$/;

export interface Verifier {
  readonly name: string;
  readonly id: Buffer;
  readonly publicKey: KeyObject;
  /** The key as it is published: `name+id+key`. */
  readonly verifierKey: string;
}

export interface NoteSigner extends Verifier {
  readonly privateKey: KeyObject;
}

export interface NoteSignature {
  readonly name: string;
  readonly keyId: Buffer;
  readonly signature: Buffer;
}

export interface Note {
  /** What was signed. It ends with a line feed. */
  readonly text: string;
  readonly signatures: readonly NoteSignature[];
}

export function signerOf(name: string, privateKey: KeyObject): NoteSigner {
  if (!KEY_NAME.test(name)) throw new RangeError("A key's name must be one word with no plus sign.");
  const { x } = privateKey.export({ format: 'jwk' });
  return { ...verifierOf(name, Buffer.from(x as string, 'base64url')), privateKey };
}

/** Undefined if the text is no Ed25519 verifier key, or its id does not fit the rest. */
export function parseVerifierKey(verifierKey: string): Verifier | undefined {
  const [, name, typedKey] = VERIFIER_KEY.exec(verifierKey) ?? [];
  if (!name || !typedKey) return undefined;
  const verifier = verifierOf(name, Buffer.from(typedKey, 'base64').subarray(ED25519.length));
  return verifier.verifierKey === verifierKey ? verifier : undefined;
}

export function signNote(text: string, signers: readonly NoteSigner[]): string {
  // A signed checkpoint is kept for ever, so one that other verifiers would refuse must never be made.
  if (!isNoteText(text))
    throw new RangeError('A note must end with a line feed, and hold no other control character.');
  const lines = signers.map(({ name, id, privateKey }) => {
    const signature = sign(null, Buffer.from(text), privateKey);
    return `— ${name} ${Buffer.concat([id, signature]).toString('base64')}\n`;
  });
  return `${text}\n${lines.join('')}`;
}

/** Takes a note apart, and checks no signature. Undefined if it is not a note. */
export function parseNote(note: string): Note | undefined {
  const gap = note.lastIndexOf('\n\n');
  if (gap < 0 || !isNoteText(note)) return undefined;
  const signatures: NoteSignature[] = [];
  for (const line of note.slice(gap + 2, -1).split('\n')) {
    const [, name, base64] = SIGNATURE_LINE.exec(line) ?? [];
    const bytes = decodeBase64(base64);
    if (!name || !bytes || bytes.length <= KEY_ID_BYTES) return undefined;
    signatures.push({
      name,
      keyId: bytes.subarray(0, KEY_ID_BYTES),
      signature: bytes.subarray(KEY_ID_BYTES),
    });
  }
  return { text: note.slice(0, gap + 1), signatures };
}

/** Whether the signature claims to be made with this key. */
export function namesKey({ name, keyId }: NoteSignature, verifier: Verifier): boolean {
  return name === verifier.name && keyId.equals(verifier.id);
}

export function isSignedBy({ text, signatures }: Note, verifier: Verifier): boolean {
  return signatures.some(
    (line) => namesKey(line, verifier) && verify(null, Buffer.from(text), verifier.publicKey, line.signature),
  );
}

function isNoteText(text: string): boolean {
  return text.endsWith('\n') && text.isWellFormed() && ![...text].some((each) => each < ' ' && each !== '\n');
}

function verifierOf(name: string, rawKey: Buffer): Verifier {
  const typedKey = Buffer.concat([ED25519, rawKey]);
  const id = sha256(Buffer.concat([Buffer.from(`${name}\n`), typedKey])).subarray(0, KEY_ID_BYTES);
  const key = { kty: 'OKP', crv: 'Ed25519', x: rawKey.toString('base64url') };
  return {
    name,
    id,
    publicKey: createPublicKey({ format: 'jwk', key }),
    verifierKey: `${name}+${id.toString('hex')}+${typedKey.toString('base64')}`,
  };
}
