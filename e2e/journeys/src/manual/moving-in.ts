import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf, eventually, type Installation, run, uniqueName, verify } from '@aviso/harness';
import { Webhook } from 'standardwebhooks';

const newSecret = () => `whsec_${randomBytes(24).toString('base64')}`;

/** A provider's own sender, with the switch and the rows of step 4 of docs/publish/moving-in.md. */
class Provider {
  readonly events = [];
  private isMaking = true;
  private readonly working: Promise<unknown>;

  constructor(
    private readonly aviso: Installation,
    private readonly customers,
  ) {
    this.working = Promise.all([this.make(), this.send('old'), this.send('aviso')]);
  }

  /** Resolves once both senders have finished their rows. */
  async drain(): Promise<void> {
    this.isMaking = false;
    await this.working;
  }

  private async make(): Promise<void> {
    for (; this.isMaking; await sleep(80)) {
      for (const customer of this.customers)
        this.events.push({ id: uniqueName('evt'), customer, sender: customer.switch, tries: 0 });
    }
  }

  private async send(sender: string): Promise<void> {
    for (; ; await sleep(20)) {
      const open = this.events.filter((event) => event.sender === sender && !event.isDone);
      if (open.length === 0 && !this.isMaking) return;
      for (const event of open)
        event.isDone = await (sender === 'old' ? this.post(event) : this.publish(event));
    }
  }

  /** Every event's first few tries fail, so that some are still waiting when their switch is flipped. */
  private async post(event): Promise<boolean> {
    if (++event.tries < 5) return false;
    const { id, customer } = event;
    const [now, body] = [new Date(), '{}'];
    const headers = {
      'webhook-id': id,
      'webhook-timestamp': `${Math.floor(now.getTime() / 1000)}`,
      'webhook-signature': new Webhook(customer.secret).sign(id, now, body),
      'user-agent': 'old',
    };
    return (await fetch(customer.receiver.url, { method: 'POST', headers, body })).ok;
  }

  /** The first answer is taken as lost, so every event is published twice. */
  private async publish(event): Promise<boolean> {
    const body = {
      id: event.id,
      tenant_id: event.customer.id,
      environment: 'live',
      type: 'invoice.issued',
      data: {},
    };
    bodyOf(await this.aviso.admin.post('/v1/events', body), 202);
    return ++event.tries > 1;
  }
}

/** The cases of `aviso import`, on the installation of the file that calls this. */
export function movingIn(aviso: Installation, folder: string): void {
  const file = join(folder, 'clientes.csv');
  const importLines = (lines: string[], ...flags: string[]) => {
    writeFileSync(file, `\uFEFF${lines.join('\r\n')}\r\n`);
    const env = { AVISO_URL: aviso.process('subscriptions').url, AVISO_KEY: aviso.adminKey };
    return run(['import', file, '--environment', 'live', ...flags], env);
  };

  test('under traffic loses no event, and has none sent by both senders', async () => {
    const customers = await Promise.all(
      ['a', 'b'].map(async (name) => ({
        id: uniqueName(name),
        key: uniqueName('key'),
        secret: newSecret(),
        receiver: await aviso.receiver(),
        switch: 'old',
      })),
    );
    const [first, second] = customers;
    const importAll = () =>
      importLines([
        'Clase;Cliente;ID;Clave;URL;Secreto;Estado;Fecha de creación',
        ...customers.flatMap(({ id, key, secret, receiver }) => [
          `clave;${id};;${key};;;;31/12/2024`,
          `endpoint;${id};wh_${id};;${receiver.url};${secret};VERDADERO;31/12/2024 9:30`,
        ]),
      ]);
    const provider = new Provider(aviso, customers);
    const flip = async (customer, sender: string) => {
      customer.switch = sender;
      const made = provider.events.length;
      await eventually(() => expect(provider.events.length).toBeGreaterThan(made + 6));
    };

    const formerReceiver = second.receiver;
    try {
      const { code, output } = await importAll();
      expect({ code, output }).toMatchObject({
        code: 0,
        output: expect.stringMatching(/^endpoints +2 +0 +0/m),
      });
      for (const { key, secret } of customers)
        expect(output).not.toMatch(new RegExp(`${key}|${secret.slice(0, 6)}`));
      await flip(first, 'aviso');

      second.receiver = await aviso.receiver();
      expect((await importAll()).output).toMatch(
        /:5: endpoint \S+ of \S+: changed url\n.*endpoints +0 +1 +1/s,
      );
      await flip(second, 'aviso');
      await flip(first, 'old');
      await flip(first, 'aviso');
    } finally {
      await provider.drain();
    }

    for (const customer of customers) {
      const api = aviso.anonymous.withKey(customer.key);
      await eventually(async () =>
        expect(bodyOf(await api.get('/v1/deliveries?status=pending')).data).toEqual([]),
      );
      const requests = [
        ...(customer === second ? formerReceiver.requests : []),
        ...customer.receiver.requests,
      ];
      for (const request of requests) verify(request, customer.secret);
      const arrived = requests.map(
        ({ headers }) => `${headers['webhook-id']} ${headers['user-agent'] === 'old' ? 'old' : 'aviso'}`,
      );
      const made = provider.events.filter((event) => event.customer === customer);
      expect(arrived.sort()).toEqual(made.map(({ id, sender }) => `${id} ${sender}`).sort());
    }
  });

  test('names each bad row and column, and changes nothing', async () => {
    const tenant = uniqueName('tenant');
    const secret = newSecret();
    const { code, output } = await importLines([
      'Cliente;ID;URL;Secreto;Timeout seconds',
      `${tenant};${tenant}_1;http://127.0.0.1:9/;${secret};`,
      `${tenant};${tenant}_2;ftp://127.0.0.1/;hunter2;61`,
      `${tenant};${tenant}_1;http://127.0.0.1:9/;${secret};`,
      `${tenant};1,23E+15;http://127.0.0.1:9/;${secret};`,
    ]);

    expect(code).toBe(1);
    expect(output.match(/(?<=csv:)\d: \w+/g).sort()).toEqual([
      '3: Secreto',
      '3: Timeout',
      '3: URL',
      '4: ID',
      '5: ID',
    ]);
    expect(output).not.toMatch(/hunter2|whsec_\w/);
    expect(await aviso.database.dump()).not.toContain(tenant);
  });
}
