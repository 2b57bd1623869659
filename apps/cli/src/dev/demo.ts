import { on } from 'node:events';
import type { KeptKeys, KeyName } from './kept-keys';
import { Receiver } from './receiver';
import { RestClient } from './rest-client';

export const DEMO_REALM = { tenant_id: 'demo', environment: 'test' } as const;
const DESCRIPTION = 'The built-in receiver of aviso dev';
/** After a `kill -9`, Kafka first waits out the dead consumers' sessions. */
const SAMPLE_DEADLINE_MS = 90_000;

export interface DemoClients {
  readonly publisher: RestClient;
  readonly tenant: RestClient;
}

/** A demo tenant, set up over the public API as any other would be. Every start reuses its keys and its endpoint. */
export class Demo {
  private readonly receiver = new Receiver();

  private constructor(
    private readonly keys: KeptKeys,
    private readonly signal: AbortSignal,
  ) {}

  static async open(keys: KeptKeys, signal: AbortSignal): Promise<Demo> {
    const demo = new Demo(keys, signal);
    await demo.receiver.listen();
    return demo;
  }

  close(): void {
    this.receiver.close();
  }

  async signIn(url: string, adminKey: string): Promise<DemoClients> {
    const admin = new RestClient(url, adminKey, this.signal);
    const tenantScopes = ['webhooks:read', 'webhooks:write', 'events:read'];
    return {
      publisher: await this.clientFor(admin, 'publisher', { scopes: ['events:publish'] }),
      tenant: await this.clientFor(admin, 'tenant', { ...DEMO_REALM, scopes: tenantScopes }),
    };
  }

  async panelLink({ tenant }: DemoClients): Promise<string> {
    return (await tenant.call<{ url: string }>('POST', '/v1/panel-links', { expires_in_seconds: 86_400 }))
      .url;
  }

  /** Resolves once the receiver has verified the event. */
  async sendSample({ publisher, tenant }: DemoClients): Promise<void> {
    await this.subscribe(tenant);
    const deadline = AbortSignal.timeout(SAMPLE_DEADLINE_MS);
    // Listening starts first: the delivery may arrive before the answer that gives its id.
    const arrivals = on(this.receiver, 'verified', { signal: AbortSignal.any([this.signal, deadline]) });
    try {
      const { id } = await publisher.call<{ id: string }>('POST', '/v1/events', {
        ...DEMO_REALM,
        type: 'document.processed',
        subject: 'doc_1',
        data: { id: 'doc_1', status: 'processed', total: '168.00' },
      });
      for await (const [eventId] of arrivals) if (eventId === id) return;
    } catch (error) {
      throw deadline.aborted
        ? new Error('it did not arrive in time. GET /v1/deliveries shows its attempts.')
        : error;
    } finally {
      await arrivals.return?.();
    }
  }

  /** A kept key may have been revoked, or may belong to another database. */
  private async clientFor(admin: RestClient, name: KeyName, request: object): Promise<RestClient> {
    const kept = this.keys.get(name);
    if (kept && (await admin.withKey(kept).isKeyKnown())) return admin.withKey(kept);
    const { key } = await admin.call<{ key: string }>('POST', '/v1/keys', request);
    return admin.withKey(this.keys.keep(name, key));
  }

  /** The receiver has a new port at every start, so an endpoint from an earlier one is pointed at it. */
  private async subscribe(tenant: RestClient): Promise<void> {
    type Listed = { data: { id: string; description: string | null }[] };
    const { data } = await tenant.call<Listed>('GET', '/v1/endpoints?limit=250');
    const earlier = data.find(({ description }) => description === DESCRIPTION);
    const { url } = this.receiver;

    const { secret } = await (earlier
      ? tenant.call<{ secret: string }>('GET', `/v1/endpoints/${earlier.id}/secret`)
      : tenant.call<{ secret: string }>('POST', '/v1/endpoints', {
          url,
          description: DESCRIPTION,
          profile: 'standard',
        }));
    this.receiver.secret = secret;
    if (earlier)
      await tenant.call('PATCH', `/v1/endpoints/${earlier.id}`, { url, events: ['*'], status: 'enabled' });
  }
}
