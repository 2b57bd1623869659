import { randomBytes } from 'node:crypto';
import { type Session, statement } from '@aviso/database';
import { LRUCache } from 'lru-cache';
import { decrypt, encrypt } from './cipher';

const ADD_FIRST_KEY = statement(
  'add-first-key',
  'INSERT INTO vault.data_keys VALUES (1, $1) ON CONFLICT DO NOTHING',
);
const READ_KEYS = statement<{ id: number; wrapped: Buffer }>(
  'read-data-keys',
  'SELECT id, wrapped FROM vault.data_keys',
);

/**
 * Seals secrets as `<data key id>.<base64url>`. Data keys are stored wrapped by the operator's key, so that
 * changing that key rewrites no stored event.
 */
export class Vault {
  private readonly currentId: number;
  private readonly opened = new LRUCache<string, string>({
    maxSize: 8 * 2 ** 20,
    sizeCalculation: (_text, sealed) => 2 * sealed.length,
  });

  constructor(private readonly dataKeys: ReadonlyMap<number, Buffer>) {
    this.currentId = Math.max(...dataKeys.keys());
  }

  static async unlock(session: Session, encryptionKey: Buffer): Promise<Vault> {
    await session.run(ADD_FIRST_KEY, [encrypt(encryptionKey, randomBytes(32))]);
    const rows = await session.run(READ_KEYS);
    try {
      return new Vault(new Map(rows.map(({ id, wrapped }) => [id, decrypt(encryptionKey, wrapped)])));
    } catch (cause) {
      throw new Error("AVISO_ENCRYPTION_KEY is not the key that this database's secrets were stored with.", {
        cause,
      });
    }
  }

  seal(text: string): string {
    return `${this.currentId}.${encrypt(this.dataKey(this.currentId), Buffer.from(text)).toString('base64url')}`;
  }

  open(sealed: string): string {
    let text = this.opened.get(sealed);
    if (text === undefined) {
      const [id, body = ''] = sealed.split('.');
      text = decrypt(this.dataKey(Number(id)), Buffer.from(body, 'base64url')).toString();
      this.opened.set(sealed, text);
    }
    return text;
  }

  private dataKey(id: number): Buffer {
    const key = this.dataKeys.get(id);
    if (!key) throw new Error(`The vault has no data key ${id}.`);
    return key;
  }
}
