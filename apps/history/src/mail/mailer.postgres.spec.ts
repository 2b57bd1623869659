import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { describeWith, startMailpit, UNKNOWN_DOMAIN } from '@aviso/harness/mailpit';
import { addMailNews, addOperationalEvents, forgetMail } from '@aviso/ledger-core';
import { failUnreachable, reportFailing } from '@aviso/ledger-dispatch';
import {
  closeMailbox,
  findDueMailboxes,
  leaseMailbox,
  measureMail,
  sortNews,
  turnMailOff,
} from '@aviso/ledger-history';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR, TestRealm } from '@aviso/ledger-history/test';
import { readMailAndBrand } from '@aviso/settings';
import { freePort } from '@aviso/testbed';
import { Logger } from '@nestjs/common';
import { Mailer } from './mailer';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const NOTICE_MS = MINUTE_MS;
const GATHERING_MS = NOTICE_MS / 2;

describeWith('mailpit')('mail through a plain relay', () => {
  const clock = new ManualClock(Date.parse('2031-03-04T16:00:00Z'));
  const ledger = useLedger({ clock });
  const query = (sql, values = []) => ledger.database.orm.query(sql, values);
  const backlog = () => measureMail(ledger.database.planned);
  let relay, mailer, postings;

  function newMailer(port = relay.port) {
    const { mail, panel } = readMailAndBrand({
      AVISO_SMTP_URL: `smtp://127.0.0.1:${port}`,
      AVISO_MAIL_FROM: 'avisos@dte.test',
      AVISO_PANEL_NAME: 'Facturación Ágil',
      AVISO_PUBLIC_URL: 'https://hooks.dte.test',
    });
    const settings = { mail, panel, reportFailingAfterMs: NOTICE_MS };
    return new Mailer(ledger.database, clock, settings, (kind) => postings.push(kind));
  }

  /** Lets time pass, and has the mailer do all that is due. */
  async function pass(byMs = GATHERING_MS, sender = mailer) {
    await ledger.advance(byMs);
    while (await sender.round());
  }

  /** A tenant with a contact and an endpoint, whose deliveries go as the test says. */
  async function customer({ endpoint: columns = {}, ...fields } = {}) {
    const realm = new TestRealm(ledger);
    const address = `${realm.tenantId}@acme.test`;
    const { contacts = [address], name = null, locale = null, time_zone = null } = fields;
    await query(
      'INSERT INTO subscriptions.tenants (id, contacts, name, locale, time_zone) VALUES ($1, $2, $3, $4, $5)',
      [realm.tenantId, contacts, name, locale, time_zone],
    );
    const endpoint = await realm.addEndpoint(columns);
    const about = {
      tenantId: realm.tenantId,
      environment: endpoint.environment,
      endpointId: endpoint.id,
    };
    const send = async (fate, count = 1) => {
      await realm.publish(...Array(count).fill({ to: [endpoint], data: { total: 'in-the-payload' } }));
      await realm.attempt(endpoint, fate, { excerpt: Buffer.from('in-the-answer') });
    };
    return {
      realm,
      endpoint,
      send,
      inbox: () => relay.inbox(address),
      subjects: async () => (await relay.inbox(address)).map(({ Subject }) => /: (.*) \(/.exec(Subject)[1]),
      change: (assignments) =>
        query(`UPDATE subscriptions.endpoints SET ${assignments} WHERE id = $1`, [endpoint.id]),
      tell: (kind) => addMailNews(ledger.database, [{ ...about, kind }]),
      raise: (type, details = {}) => addOperationalEvents(ledger.database, [{ ...about, type, details }]),
      async failFor(durationMs = NOTICE_MS) {
        await send(RETRY_IN_AN_HOUR, 2);
        await ledger.advance(durationMs);
        await reportFailing(ledger.database, NOTICE_MS);
      },
      async recover() {
        await send(DELIVERED);
        await reportFailing(ledger.database, NOTICE_MS);
      },
    };
  }

  beforeAll(async () => {
    Logger.overrideLogger(false);
    relay = await startMailpit();
  });
  afterAll(() => relay.stop());
  beforeEach(async () => {
    await query('DELETE FROM subscriptions.tenants');
    await relay.answer();
    postings = [];
    mailer = newMailer();
    await mailer.round();
  });

  describe('what is said', () => {
    test("an outage and its end are told in the tenant's language and time, and the provider's name", async () => {
      const { failFor, recover, send, inbox, endpoint } = await customer({
        name: 'Óptica Ibáñez',
        locale: 'es-SV',
        time_zone: 'America/El_Salvador',
        endpoint: { description: 'ERP', sealed_url: 'https://erp.test/hook?token=in-the-query' },
      });
      await send(FAILED, 3);
      await failFor();
      await pass();
      await recover();
      await pass();

      const [failing, recovered] = await inbox();
      expect(failing).toMatchObject({
        From: { Name: 'Facturación Ágil', Address: 'avisos@dte.test' },
        Subject: 'Facturación Ágil: 1 endpoint está fallando, 3 entregas abandonadas (Óptica Ibáñez)',
      });
      for (const part of [
        'El endpoint «ERP» está fallando',
        `https://erp.test/hook (id: ${endpoint.id})`,
        'Todos los intentos han fallado (desde el 4 de marzo de 2031',
        ' 10:00',
        'La última respuesta fue HTTP 500.',
        'Eventos perdidos en total: 3 (desde',
        'que seguiremos intentando: 2.',
        'Qué hacer: Comprueba que tu servidor',
        'https://hooks.dte.test/panel',
      ])
        expect([failing.Text, failing.HTML]).toEqual(Array(2).fill(expect.stringContaining(part)));
      expect(recovered.Text).toMatch(
        /^1 endpoint se recuperó.*Eventos perdidos en total: 3.*Recupera los eventos/s,
      );
      expect(JSON.stringify([failing, recovered])).not.toMatch(/in-the-|whsec_/);
      expect(await relay.headersOf(failing)).toMatchObject({ 'Auto-Submitted': ['auto-generated'] });
    });

    test('an outage that is shorter than the notice mails nobody', async () => {
      const { failFor, recover } = await customer();
      await failFor(NOTICE_MS - 1_000);
      await recover();
      await pass(HOUR_MS);

      expect(postings).toEqual([]);
    });

    test('every delivery that is given up is counted, beyond the cap on operational events', async () => {
      const { send, inbox, endpoint } = await customer();
      await send(FAILED, 14);
      await send(FAILED, 11);
      await send(RETRY_IN_AN_HOUR, 5);
      await ledger.advance(2 * HOUR_MS);
      await failUnreachable(ledger.database, endpoint.id, new Date(clock.nowMs()));
      await pass();

      expect(await inbox()).toMatchObject([
        { Text: expect.stringMatching(/not retried any more: 30\..*Missed events in all: 30 /s) },
      ]);
    });

    test.each([
      ['gone', 'it is gone (HTTP 410)'],
      ['failing', 'it failed for too long'],
      ['manual', 'If that was intended, nothing.'],
    ])(
      'an endpoint that is disabled as %s has that reason, and what it has missed',
      async (reason, words) => {
        const { change, raise, inbox } = await customer();
        await change(`disabled_reason = '${reason}'`);
        await raise('aviso.endpoint.disabled', { reason });
        await pass();

        const [{ Subject, Text }] = await inbox();
        expect([Subject, Text]).toEqual([
          expect.stringContaining('is disabled'),
          expect.stringContaining(words),
        ]);
      },
    );

    test('a certificate is told of unless it has been replaced meanwhile', async () => {
      const all = [];
      for (const days of [7, 0, 365]) {
        const each = await customer();
        const expiries = { client_certificate: new Date(clock.nowMs() + days * 24 * HOUR_MS) };
        await each.change(`more_options = '${JSON.stringify({ expiries })}'`);
        await each.raise('aviso.endpoint.certificate_expiring', { option: 'client_certificate' });
        all.push(each);
      }
      await pass();

      expect(await Promise.all(all.map(({ subjects }) => subjects()))).toEqual([
        ['1 endpoint has a certificate about to expire'],
        ['1 endpoint has an expired certificate'],
        [],
      ]);
    });

    test('the last word on an endpoint is how it is when the message is sent', async () => {
      const [relapsed, moved, deleted, enabled] = await Promise.all([1, 2, 3, 4].map(() => customer()));
      for (const each of [relapsed, moved, deleted]) await each.failFor();
      await relapsed.recover();
      await relapsed.send(RETRY_IN_AN_HOUR);
      await moved.change('epoch = 1');
      await query('DELETE FROM subscriptions.endpoints WHERE id = $1', [deleted.endpoint.id]);
      await enabled.raise('aviso.endpoint.disabled');
      await pass();

      expect(
        await Promise.all([relapsed, moved, deleted, enabled].map(({ subjects }) => subjects())),
      ).toEqual([['1 endpoint fails on and off'], ['1 endpoint was failing and has been changed'], [], []]);
    });

    test("users' text stays text, a chat's path stays out, and the test environment is marked", async () => {
      const { tell, inbox } = await customer({
        name: 'Acme\r\nBcc: other@acme.test',
        endpoint: {
          environment: 'test',
          description: '<img src=x>\n== "ERP" \u202e',
          chat: 'slack',
          url_without_query: 'https://chat.test/in-the-path',
        },
      });
      await tell('recovered');
      await pass();

      const [{ Subject, Bcc, Text, HTML }] = await inbox();
      expect(Subject).toBe('[Test] Facturación Ágil: 1 endpoint has recovered (Acme Bcc: other@acme.test)');
      expect(Bcc).toEqual([]);
      expect(Text).toContain('Endpoint “<img src=x> == "ERP"” has recovered\r\nhttps://chat.test/… (');
      expect(HTML).not.toMatch(/<img|in-the-path/);
    });
  });

  describe('how much is sent', () => {
    test('an endpoint that flaps gives three messages, and then a digest that ends with the truth', async () => {
      const { failFor, recover, subjects, inbox } = await customer();
      for (let outage = 0; outage < 13; outage++) {
        await failFor();
        await pass();
        await recover();
        await pass();
      }
      await failFor();
      await pass();
      expect(await subjects()).toHaveLength(3);

      await pass(HOUR_MS);
      await pass(HOUR_MS);
      expect((await subjects()).slice(3)).toEqual(['1 endpoint is failing']);
      expect((await inbox())[3].Text).toContain('It has had 12 separate outages');
    });

    test('deliveries that keep being given up leave a message for the recovery', async () => {
      const { send, tell, subjects } = await customer();
      for (let round = 0; round < 4; round++) {
        await send(FAILED);
        await pass();
      }
      await send(DELIVERED);
      await tell('recovered');
      await pass();

      expect(await subjects()).toEqual([
        ...Array(2).fill('1 endpoint has missed events, 1 delivery given up'),
        '1 endpoint has recovered, 2 deliveries given up',
      ]);
    });

    test('endpoints that fail together share one message, which shows the gravest', async () => {
      const { realm, tell, inbox } = await customer();
      await tell('recovered');
      const disabled = await Promise.all(
        Array.from({ length: 30 }, () => realm.addEndpoint({ disabled_reason: 'gone' })),
      );
      await pass(GATHERING_MS / 2);
      await addMailNews(
        ledger.database,
        disabled.map(({ id }) => ({ ...realm, endpointId: id, kind: 'disabled' })),
      );
      await pass(GATHERING_MS / 2);

      const [{ Text }, ...more] = await inbox();
      expect([Text.match(/^== .* is disabled/gm).length, more]).toEqual([20, []]);
      expect(Text).toContain('Besides those, 10 endpoints are disabled, 1 endpoint has recovered.');
    });

    test("every tenant's first contact goes before a large tenant's second", async () => {
      await (await customer({ contacts: ['a@big.test', 'b@big.test', 'c@big.test'] })).tell('recovered');
      await ledger.advance(MINUTE_MS);
      await (await customer({ contacts: ['a@quiet.test'] })).tell('recovered');
      await ledger.advance(MINUTE_MS);
      await sortNews(ledger.database.planned);

      const ids = await findDueMailboxes(ledger.database.planned, 2);
      const first = await query('SELECT address FROM ledger.mailboxes WHERE id = ANY ($1) ORDER BY 1', [ids]);
      expect(first).toEqual([{ address: 'a@big.test' }, { address: 'a@quiet.test' }]);
    });

    test('replicas that work side by side send each message once', async () => {
      const all = await Promise.all(Array.from({ length: 6 }, () => customer()));
      for (const { tell } of all) await tell('recovered');
      await ledger.advance(GATHERING_MS);
      await Promise.all([pass(0), pass(0, newMailer()), pass(0, newMailer())]);

      for (const { subjects } of all) expect(await subjects()).toHaveLength(1);
    });
  });

  describe('when something is wrong', () => {
    test('a server that is down loses nothing, is not hammered, and shows as overdue mail', async () => {
      const { failFor, recover, subjects, realm } = await customer();
      const cutOff = newMailer(await freePort());
      await failFor();
      for (let second = 0; second < 60; second += 5) await pass(5_000, cutOff);
      await recover();
      await pass(HOUR_MS, cutOff);

      expect(postings).toEqual(Array(4).fill('unavailable'));
      expect(await backlog()).toEqual({
        waiting: 1,
        overdueSeconds: 3_630,
        deferredSeconds: 0,
        error: expect.stringMatching(`^${realm.tenantId}: .*ECONNREFUSED`),
      });
      await pass();
      expect(await subjects()).toEqual(['1 endpoint has recovered']);
      expect(await backlog()).toMatchObject({ waiting: 0, overdueSeconds: 0 });
    });

    test('a message that is put off waits longer each time, and keeps its id', async () => {
      const { tell, inbox } = await customer();
      await relay.answer({ Recipient: 451 });
      await tell('recovered');
      await pass();
      const [{ message_id }] = await query('SELECT message_id FROM ledger.mailboxes');
      await pass(MINUTE_MS);
      await relay.answer();
      await pass(MINUTE_MS);
      expect(await backlog()).toMatchObject({ overdueSeconds: 0, deferredSeconds: 150 });
      await pass(MINUTE_MS);

      expect(postings).toEqual(['deferred', 'deferred', 'sent']);
      expect(await inbox()).toMatchObject([{ MessageID: `${message_id}@dte.test` }]);
    });

    test('a contact that does not exist is tried once, and the others get their mail', async () => {
      await (await customer({ contacts: [`ana@${UNKNOWN_DOMAIN}`, 'luis@acme.test'] })).tell('recovered');
      await pass();
      await pass(2 * HOUR_MS);

      expect(postings.toSorted()).toEqual(['refused', 'sent']);
      expect(await relay.inbox('luis@acme.test')).toHaveLength(1);
    });

    test('a server that never answers is left at the deadline, and no transaction waits for it', async () => {
      const silent = createServer().listen(0, '127.0.0.1');
      await once(silent, 'listening');
      const { tell, subjects } = await customer();
      await tell('recovered');
      const round = pass(GATHERING_MS, newMailer(silent.address().port));
      const [socket] = (await once(silent, 'connection')) as [Socket];

      const open = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`;
      expect(await query(open)).toEqual([]);
      await ledger.advance(MINUTE_MS);
      await round;
      socket.destroy();
      silent.close();
      await pass();
      expect([postings, await subjects()]).toEqual([['unavailable', 'sent'], ['1 endpoint has recovered']]);
    });

    test("a frozen sender's lease lapses, and it clears nothing when it wakes", async () => {
      const { tell, subjects } = await customer();
      await tell('recovered');
      await pass(0);
      await ledger.advance(GATHERING_MS);
      const [id] = await findDueMailboxes(ledger.database.planned, 1);
      const frozen = await leaseMailbox(ledger.database, id, 2 * MINUTE_MS);
      await pass(MINUTE_MS);
      expect(postings).toEqual([]);

      await pass(MINUTE_MS);
      await tell('recovered');
      await pass(0);
      await closeMailbox(ledger.database, frozen, { wasMailed: true });
      await pass();
      expect(await subjects()).toHaveLength(2);
    });

    test('news that comes while a message is being sent goes in the next', async () => {
      const { send, inbox } = await customer();
      await send(FAILED, 3);
      await pass(0);
      await ledger.advance(GATHERING_MS);
      const [id] = await findDueMailboxes(ledger.database.planned, 1);
      const sending = await leaseMailbox(ledger.database, id, MINUTE_MS);
      await send(FAILED, 2);
      await pass(0);
      await closeMailbox(ledger.database, sending, { wasMailed: true });
      await pass();

      expect(await inbox()).toMatchObject([{ Text: expect.stringMatching(/any more: 2\..*in all: 5 /s) }]);
    });
  });

  describe('what is kept', () => {
    const kept = () =>
      query(`SELECT tenant_id FROM ledger.mail_news UNION ALL SELECT tenant_id FROM ledger.mailboxes
             UNION ALL SELECT endpoint_id FROM ledger.mail_items`);

    test('nothing for a tenant without contacts, a contact that is removed, or a tenant that is erased', async () => {
      const [none, removed, erased] = [await customer({ contacts: [] }), await customer(), await customer()];
      await none.tell('recovered');
      expect(await kept()).toEqual([]);

      await erased.tell('recovered');
      await pass(0);
      await erased.tell('failing');
      await ledger.database.unitOfWork((unit) => forgetMail(unit, erased.realm.tenantId));
      expect(await kept()).toEqual([]);

      await removed.tell('recovered');
      await pass(0);
      await query(`UPDATE subscriptions.tenants SET contacts = '{other@acme.test}'`);
      await pass();
      expect([await kept(), postings]).toEqual([[], []]);
    });

    test('a replica without mail leaves a sender alone, and turning mail on again sends no old news', async () => {
      const { tell } = await customer();
      const turnOff = async () => {
        await turnMailOff(ledger.database.planned);
        await turnMailOff(ledger.database.planned);
      };
      await tell('recovered');
      await turnOff();
      expect(await kept()).toHaveLength(1);

      await ledger.advance(11 * MINUTE_MS);
      await turnOff();
      await tell('recovered');
      await pass(HOUR_MS, newMailer());
      expect([await kept(), postings]).toEqual([[], []]);
    });
  });
});
