import { createPrivateKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import { parseVerifierKey, type NoteSigner, signerOf, type Verifier } from '@aviso/evidence';
import { type Session, type Transaction, unprepared } from '@aviso/postgres';
import type { Vault } from '@aviso/vault';

/** The key that signs now, and every key whose signature is this installation's. */
export interface Keyring {
  readonly signerId: number;
  readonly signer: NoteSigner;
  readonly verifiers: readonly Verifier[];
}

/** What the vault encrypts of a key. A retired key has no private half. */
interface Secret {
  readonly verifierKey: string;
  readonly privateKey?: string;
}

interface StoredKey {
  readonly id: number;
  readonly verifierKey: string;
  readonly secret: string;
}

const READ = unprepared<StoredKey>(
  'SELECT id, verifier_key AS "verifierKey", secret FROM ledger.log_keys ORDER BY id DESC',
);
const LOCK = unprepared('LOCK TABLE ledger.log_keys IN EXCLUSIVE MODE');
const ADD = unprepared(
  'INSERT INTO ledger.log_keys (id, verifier_key, secret) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING',
);
const REPLACE_SECRET = unprepared('UPDATE ledger.log_keys SET secret = $2 WHERE id = $1');

/** The public keys, the newest first, as the database gives them. Only `LogKeys` can tell whether one was planted. */
export async function readVerifierKeys(session: Session): Promise<string[]> {
  return (await session.run(READ)).map(({ verifierKey }) => verifierKey);
}

/**
 * The keys that sign checkpoints. A key counts only if the vault opens its secret, so somebody who can write to the
 * database, but lacks the encryption key, cannot add one.
 */
export class LogKeys {
  constructor(private readonly vault: Pick<Vault, 'seal' | 'open'>) {}

  /** Makes the first key if there is none. Its name is random, and tells this installation from every other. */
  async read(session: Session): Promise<Keyring> {
    const stored = await session.run(READ);
    const [newest] = stored;
    if (!newest) {
      await this.add(session, 1, `aviso/${randomBytes(8).toString('hex')}`);
      return this.read(session);
    }
    const { verifierKey, privateKey } = this.open(newest);
    if (!privateKey) throw new Error('The key that signs checkpoints has been removed from ledger.log_keys.');
    const { name } = parseVerifierKey(verifierKey) as Verifier;
    return {
      signerId: newest.id,
      signer: signerOf(name, createPrivateKey(privateKey)),
      verifiers: stored.map((key) => parseVerifierKey(this.open(key).verifierKey) as Verifier),
    };
  }

  /** Destroys the private half of the key that signs, and gives the verifier key of its successor. */
  async rotate(transaction: Transaction): Promise<string> {
    await transaction.run(LOCK);
    const { signerId, signer } = await this.read(transaction);
    await transaction.run(REPLACE_SECRET, [signerId, this.encrypt({ verifierKey: signer.verifierKey })]);
    return this.add(transaction, signerId + 1, signer.name);
  }

  private async add(session: Session, id: number, name: string): Promise<string> {
    const { privateKey } = generateKeyPairSync('ed25519');
    const { verifierKey } = signerOf(name, privateKey);
    const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    await session.run(ADD, [id, verifierKey, this.encrypt({ verifierKey, privateKey: pem })]);
    return verifierKey;
  }

  private encrypt(secret: Secret): string {
    return this.vault.seal(JSON.stringify(secret));
  }

  private open({ id, verifierKey, secret }: StoredKey): Secret {
    const refusal = `Key ${id} of ledger.log_keys is not as this installation stored it.`;
    let opened: Secret;
    try {
      opened = JSON.parse(this.vault.open(secret)) as Secret;
    } catch (cause) {
      throw new Error(refusal, { cause });
    }
    if (opened.verifierKey !== verifierKey) throw new Error(refusal);
    return opened;
  }
}
