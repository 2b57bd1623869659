import { type Realm, Refusal } from '@aviso/contracts';
import { type Log, LogKeys, openLog, proveConsistency } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import type { ConsistencyProof, ConsistencyQuery, VerifierKeyList } from './shapes';

@Injectable()
export class Logs {
  private readonly keys: LogKeys;
  private listing: Promise<VerifierKeyList> | undefined;

  constructor(
    private readonly database: Database,
    vault: Vault,
  ) {
    this.keys = new LogKeys(vault);
  }

  /**
   * Anybody may ask, so requests that come together share one query. The answer is not kept, because a new key must be
   * listed as soon as it signs.
   */
  verifierKeys(): Promise<VerifierKeyList> {
    return (this.listing ??= this.listKeys().finally(() => (this.listing = undefined)));
  }

  async checkpoint(realm: Realm): Promise<string> {
    return (await this.logOf(realm)).checkpoint;
  }

  async consistency(realm: Realm, query: ConsistencyQuery): Promise<ConsistencyProof> {
    const [from, to] = [Number(query.from), Number(query.to)];
    if (from > to) throw Refusal.invalid([{ field: 'from', message: 'must not be greater than to' }]);
    const { feedId, size } = await this.logOf(realm);
    if (to > size)
      throw Refusal.invalid([{ field: 'to', message: `must be at most ${size}, the size of the log` }]);
    const proof = await proveConsistency(this.database, feedId, from, to);
    return { proof: proof.map((hash) => hash.toString('base64')) };
  }

  private async listKeys(): Promise<VerifierKeyList> {
    const { verifiers } = await this.keys.read(this.database);
    return { data: verifiers.map(({ verifierKey }) => ({ verifier_key: verifierKey })) };
  }

  private async logOf(realm: Realm): Promise<Log> {
    const log = await openLog(this.database, this.keys, realm);
    if (log) return log;
    throw Refusal.notFound('tenant');
  }
}
