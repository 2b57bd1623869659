import type { Caller } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import type { Submission } from '@aviso/ledger';
import { Injectable } from '@nestjs/common';
import type { Naming } from './event-fields';
import { idsOrRefusal, Intake } from './intake';

/** Publishing for a caller who waits for the answer. */
@Injectable()
export class Publisher {
  constructor(private readonly intake: Intake) {}

  async publish(caller: Caller, events: Submission, namingAt?: (index: number) => Naming): Promise<string[]> {
    const only = caller.kind === 'publisher' ? caller.environment : null;
    if (only !== null && events.some((event) => event.environment !== only)) {
      throw new Refusal(
        'forbidden',
        'wrong_environment',
        `This key publishes only to the ${only} environment.`,
      );
    }
    const ids = idsOrRefusal(await this.intake.submit(events), namingAt);
    if (ids instanceof Refusal) throw ids;
    return ids;
  }
}
