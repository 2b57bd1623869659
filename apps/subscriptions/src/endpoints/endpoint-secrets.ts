import { type Actor, auditInRealm, type Caller, holdStanding, isStaffAtWork } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { Refusal } from '@aviso/contracts';
import { demandFit, profileNamed } from '@aviso/endpoints';
import { Database } from '@aviso/postgres';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import { newSecret, Profiles } from '@aviso/profiles';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import type { RollSecret } from './requests';
import { presentSecret, type SecretView } from './responses';
import { secretOf } from './stream/deeds';
import { EndpointStream } from './stream/endpoint-stream';
import { Relay } from './stream/relay';

@Injectable()
export class EndpointSecrets {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly profiles: Profiles,
    private readonly idempotency: Idempotency,
    private readonly relay: Relay,
    private readonly clock: Clock,
  ) {}

  roll(
    actor: Actor,
    id: string,
    request: RollSecret,
    keyed?: KeyedRequest,
    versions?: readonly number[],
  ): Promise<SecretView> {
    const overlap_seconds = request.overlap_seconds ?? 0;
    const rolled = this.idempotency.once(keyed, actor, async (unit) => {
      const stream = await EndpointStream.open(unit, actor, id);
      stream.demandVersion(versions);
      const { profile } = stream.endpoint;
      if (overlap_seconds > 0 && !this.profiles.find(profile)?.allowsOverlap) {
        const message = `must be 0 in the ${profile} profile, whose receivers read only one signature`;
        throw Refusal.invalid([{ field: 'overlap_seconds', message }]);
      }
      const signing = request.signing ?? stream.endpoint.signing;
      const secret = newSecret(signing);
      if (request.signing) {
        demandFit(profileNamed(this.profiles, profile), { secret, signing, headers: null });
        await stream.execute({ type: 'edit', settings: { signing } });
      }
      await stream.execute({
        type: 'roll_secret',
        roll: { sealed_secret: this.vault.seal(secret), overlap_seconds },
      });
      return {
        answer: { secret: presentSecret(this.vault, stream.endpoint) },
        resourceId: id,
        reveals: secretOf(id),
      };
    });
    return this.relay.after(rolled);
  }

  /** The secret is returned only after the commit, so nobody can see it without the stream recording that. */
  reveal(actor: Actor, id: string): Promise<SecretView> {
    return this.database.unitOfWork(async (unit) => {
      await holdStanding(unit, actor);
      const stream = await EndpointStream.open(unit, actor, id);
      const { profile } = stream.endpoint;
      if (!this.profiles.find(profile)?.revealsSecret) {
        const detail = `The ${profile} profile shows a secret only once. Roll it to get a new one.`;
        throw new Refusal('forbidden', 'secret_not_revealable', detail);
      }
      const at = new Date(this.clock.nowMs());
      const isRecorded = await stream.execute({ type: 'reveal_secret', actor: actor.caller.id, at });
      if (!isRecorded && isPerson(actor.caller)) await auditInRealm(unit, actor, secretOf(id));
      return { secret: presentSecret(this.vault, stream.endpoint) };
    });
  }
}

/**
 * The stream records an actor's reveals once an hour, since a tenant's program may read its secret for every request. The
 * audit log follows it for such programs, and has every reveal by staff or through the panel.
 */
function isPerson(caller: Caller): boolean {
  return isStaffAtWork(caller) || ('link' in caller && caller.link !== undefined);
}
