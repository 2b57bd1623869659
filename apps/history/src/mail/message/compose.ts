import { extname } from 'node:path';
import type { DigestEntry, LeasedMailbox } from '@aviso/ledger-history';
import type { MailSettings, Settings } from '@aviso/settings';
import type { SendMailOptions } from 'nodemailer';
import { adviceFor } from './advice';
import { factsOf } from './facts';
import { headlineOf, HEADLINES, predicateOf, summarize } from './headlines';
import { type Letter, letterAsHtml, letterAsText, type LetterSection } from './letter';
import { asOneLine, Voice } from './voice';

/** The others are only counted. Gmail cuts a message off at about 100 kB. */
const MOST_ENDPOINTS_SHOWN = 20;
const LONGEST_NAME = 80;
const LONGEST_URL = 200;
const LOGO_CID = 'logo@aviso';
/** Many mail programs show neither SVG nor WebP. */
const MAILABLE_LOGO = /\.(png|jpe?g)$/i;

export type Reader = Omit<LeasedMailbox, 'id' | 'lease' | 'items'>;

/** The message that tells one contact about these endpoints. */
export function composeMessage(
  { mail, panel }: Pick<Settings, 'panel'> & { mail: MailSettings },
  reader: Reader,
  entries: readonly DigestEntry[],
  now: Date,
): SendMailOptions {
  const voice = new Voice(reader.locale ?? mail.locale, reader.timeZone ?? mail.timeZone);
  const logoFile = panel.logoFile && MAILABLE_LOGO.test(panel.logoFile) ? panel.logoFile : undefined;
  const url = mail.linkUrl ?? (panel.publicUrl && `${panel.publicUrl}/panel`);
  const letter: Letter = {
    ...wordsFor(voice, reader, entries, now),
    locale: voice.locale,
    brand: { name: panel.name, color: panel.color, logoCid: logoFile && LOGO_CID },
    link: url ? { label: voice.say('Open the panel', 'Abrir el panel'), url } : undefined,
  };
  const mark = reader.environment === 'test' ? voice.say('[Test] ', '[Pruebas] ') : '';
  return {
    from: { name: mail.from.name ?? panel.name, address: mail.from.address },
    to: { name: '', address: reader.address },
    messageId: `<${reader.messageId}@${mail.from.address.split('@')[1]}>`,
    date: now,
    subject: `${mark}${panel.name}: ${letter.title} (${tenantNameOf(reader)})`,
    // These keep away the automatic answers of readers who are on holiday.
    headers: { 'Auto-Submitted': 'auto-generated', 'X-Auto-Response-Suppress': 'OOF, AutoReply' },
    text: letterAsText(letter),
    html: letterAsHtml(letter),
    attachments: logoFile ? [{ path: logoFile, filename: `logo${extname(logoFile)}`, cid: LOGO_CID }] : [],
  };
}

function wordsFor(
  voice: Voice,
  reader: Reader,
  entries: readonly DigestEntry[],
  now: Date,
): Omit<Letter, 'locale' | 'brand' | 'link'> {
  const rankOf = (entry: DigestEntry): number => HEADLINES.indexOf(headlineOf(entry));
  const sorted = entries.toSorted(
    (one, other) => rankOf(one) - rankOf(other) || other.missed.count - one.missed.count,
  );
  const tenant = tenantNameOf(reader);
  const environment =
    reader.environment === 'test' ? voice.say('test', 'pruebas') : voice.say('live', 'producción');
  return {
    title: [...summarize(voice, sorted), ...tellOfLosses(voice, sorted)].join(', '),
    opening: [
      voice.say(
        `This is about the webhooks of ${tenant}, in the ${environment} environment.`,
        `Este aviso trata de los webhooks de ${tenant}, en el entorno de ${environment}.`,
      ),
      voice.say(
        `As of ${voice.time(now)} (time zone: ${voice.timeZone}):`,
        `Situación al ${voice.time(now)} (zona horaria: ${voice.timeZone}):`,
      ),
    ],
    sections: sorted.slice(0, MOST_ENDPOINTS_SHOWN).map((entry) => sectionOn(voice, entry)),
    closing: tellOfOthers(voice, sorted.slice(MOST_ENDPOINTS_SHOWN)),
    footer: voice.say(
      'You get this because your address is a contact of this account. We never ask for a key or a secret by mail.',
      'Recibes este aviso porque tu dirección es un contacto de esta cuenta. Nunca pedimos claves ni secretos por correo.',
    ),
  };
}

/** Without this, the message that says that events are lost would have the subject of the warning that came before it. */
function tellOfLosses(voice: Voice, entries: readonly DigestEntry[]): string[] {
  const count = entries.reduce((sum, { news }) => sum + (news.given_up ?? 0), 0);
  if (count === 0) return [];
  return [
    count === 1
      ? voice.say('1 delivery given up', '1 entrega abandonada')
      : `${voice.number(count)} ${voice.say('deliveries given up', 'entregas abandonadas')}`,
  ];
}

function sectionOn(voice: Voice, entry: DigestEntry): LetterSection {
  const description = asOneLine(entry.description ?? '', LONGEST_NAME);
  const name = description ? voice.say(`“${description}”`, `«${description}»`) : entry.id;
  return {
    heading: `${voice.say('Endpoint', 'El endpoint')} ${name} ${predicateOf(voice, headlineOf(entry))}`,
    address: `${asOneLine(entry.url, LONGEST_URL)}${description ? ` (id: ${entry.id})` : ''}`,
    facts: factsOf(voice, entry),
    advice: `${voice.say('What to do', 'Qué hacer')}: ${adviceFor(voice, entry).join(' ')}`,
  };
}

function tellOfOthers(voice: Voice, others: readonly DigestEntry[]): string[] {
  if (others.length === 0) return [];
  const summary = summarize(voice, others).join(', ');
  const missed = voice.number(others.reduce((sum, { missed }) => sum + missed.count, 0));
  return [
    voice.say(
      `Besides those, ${summary}. Their missed events so far: ${missed}. The panel lists them all.`,
      `Además, ${summary}. Sus eventos perdidos hasta ahora: ${missed}. El panel los muestra todos.`,
    ),
  ];
}

function tenantNameOf({ tenantName, tenantId }: Reader): string {
  return asOneLine(tenantName ?? '', LONGEST_NAME) || tenantId;
}
