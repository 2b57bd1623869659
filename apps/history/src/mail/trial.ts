import { randomUUID } from 'node:crypto';
import type { DigestEntry } from '@aviso/ledger-history';
import type { MailSettings, Settings } from '@aviso/settings';
import { composeMessage, type Reader } from './message/compose';
import { Voice } from './message/voice';
import { type Posting, Smtp } from './smtp';

const SEND_WITHIN_MS = 60_000;
const OUTAGE_MS = 20 * 60_000;

/** Sends a message about a made-up endpoint straight to the server, so that an operator sees what customers will get. */
export function sendTrialMail(
  settings: Pick<Settings, 'panel'> & { mail: MailSettings },
  address: string,
  locale = settings.mail.locale,
): Promise<Posting> {
  const now = new Date();
  const reader: Reader = {
    address,
    locale,
    timeZone: null,
    messageId: randomUUID(),
    tenantId: 'example',
    tenantName: new Voice(locale, 'UTC').say('Made-up company', 'Empresa ficticia'),
    environment: 'test',
  };
  const entry: DigestEntry = {
    id: 'ep_example',
    description: 'ERP',
    url: 'https://erp.example/webhooks',
    condition: 'failing',
    disabledReason: null,
    failingSince: new Date(now.getTime() - OUTAGE_MS),
    statusCode: 503,
    pending: 12,
    news: { failing: 1 },
    expiring: [],
    missed: { count: 0, since: null, complete: true },
  };
  const message = composeMessage(settings, reader, [entry], now);
  return new Smtp(settings.mail.server).post(message, AbortSignal.timeout(SEND_WITHIN_MS));
}
