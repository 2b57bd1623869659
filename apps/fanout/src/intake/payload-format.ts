import { whenReachable } from '@aviso/host';
import { packsByDefault, withPacking } from '@aviso/ledger-core';
import type { Submission } from '@aviso/ledger-intake';
import type { Database } from '@aviso/postgres';
import type { Settings } from '@aviso/settings';

/**
 * How this fan-out stores large payloads. An earlier release cannot read packed ones, and only the operator knows when
 * the last of its processes has gone for good. So a database that has been upgraded is packed only on request.
 */
export class PayloadFormat {
  constructor(private readonly isPacked: boolean) {}

  /** A PostgreSQL that goes away while the service starts is waited for, and does not end the process. */
  static async choose({ compressPayloads }: Settings, database: Database): Promise<PayloadFormat> {
    return new PayloadFormat(compressPayloads ?? (await whenReachable(() => packsByDefault(database))));
  }

  applyTo(submissions: readonly Submission[]): readonly Submission[] {
    return this.isPacked ? submissions.map((events) => events.map(withPacking)) : submissions;
  }
}
