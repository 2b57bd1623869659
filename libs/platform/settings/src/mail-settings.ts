import { unescape } from 'node:querystring';
import { localeNamed, readMailAddress, zoneNamed } from '@aviso/contracts';
import * as format from './formats';
import { type PanelSettings, readPanelSettings } from './panel-settings';
import { certificates, readPemVariable } from './pem-files';
import { type EnvironmentVariables, Variables } from './variables';

const SERVER = 'AVISO_SMTP_URL';
const STARTTLS = 'AVISO_SMTP_STARTTLS';
const CA_FILE = 'AVISO_SMTP_CA_FILE';
const FROM = 'AVISO_MAIL_FROM';

export interface SmtpServer {
  readonly host: string;
  readonly port: number;
  /** `implicit` is TLS from the first byte. The others say whether a plain connection is upgraded by STARTTLS. */
  readonly tls: 'implicit' | 'required' | 'optional' | 'off';
  readonly login?: { readonly user: string; readonly pass: string } | undefined;
  /** The trusted authorities, in PEM. Undefined means the public ones. */
  readonly ca?: string | undefined;
}

export interface MailSettings {
  readonly server: SmtpServer;
  /** Without a name, the panel's is used. */
  readonly from: { readonly name: string | undefined; readonly address: string };
  /** These two are for tenants that set none of their own. */
  readonly locale: string;
  readonly timeZone: string;
  /** The provider's page at which a customer opens the panel. */
  readonly linkUrl: string | undefined;
  readonly paceMs: number;
}

const server: format.Format<SmtpServer> = {
  expected:
    'a URL such as smtp://user:password@host:587 or smtps://host:465, with no query, and with special characters of the password percent-encoded',
  secret: true,
  parse(text) {
    const url = URL.parse(text);
    if (!url || !/^smtps?:$/.test(url.protocol) || !/^([\w.-]+|\[.+\])$/.test(url.hostname)) return undefined;
    // A password that holds a bare /, ? or # spills into these parts, and its start would be dialled as a host.
    if (url.search || url.hash || url.pathname.length > 1) return undefined;
    if (Boolean(url.username) !== Boolean(url.password)) return undefined;
    const isImplicit = url.protocol === 'smtps:';
    return {
      host: url.hostname.replace(/^\[(.*)\]$/, '$1'),
      port: Number(url.port || (isImplicit ? 465 : 587)),
      tls: isImplicit ? 'implicit' : 'optional',
      login: url.username ? { user: unescape(url.username), pass: unescape(url.password) } : undefined,
    };
  },
};

const sender: format.Format<MailSettings['from']> = {
  expected: 'an address such as avisos@example.com, or Example <avisos@example.com>',
  parse(text) {
    const [, name, inBrackets] = /^([^<>\p{Cc}]*)<([^<>]*)>$/u.exec(text) ?? [];
    const address = readMailAddress(inBrackets ?? text);
    return address ? { name: name?.trim().replace(/^"(.*)"$/, '$1') || undefined, address } : undefined;
  },
};

const locale: format.Format<string> = {
  expected: 'en or es, alone or with a region as in es-SV',
  parse: localeNamed,
};

const timeZone: format.Format<string> = {
  expected: 'an IANA time zone, such as America/El_Salvador',
  parse: zoneNamed,
};

/** Setting either the server or the sender turns mail on, so that half of the pair is reported and not ignored. */
export function readMailSettings(variables: Variables): MailSettings | undefined {
  if (![SERVER, FROM].some((name) => variables.hasAny(name))) return undefined;
  return {
    server: readServer(variables),
    from: variables.required(FROM, sender),
    locale: variables.optional('AVISO_MAIL_LOCALE', locale) ?? 'en',
    timeZone: variables.optional('AVISO_MAIL_TIME_ZONE', timeZone) ?? 'UTC',
    linkUrl: variables.optional('AVISO_MAIL_LINK_URL', format.httpUrl),
    paceMs: variables.optional('AVISO_MAIL_INTERVAL', format.durationMs('1s', '1d')) ?? 3_600_000,
  };
}

/**
 * All that a message needs, for a command that needs no other settings.
 * @throws SettingsError that names every problem.
 */
export function readMailAndBrand(env: EnvironmentVariables): {
  mail: MailSettings | undefined;
  panel: PanelSettings;
} {
  const variables = new Variables(env);
  return variables.checked({ mail: readMailSettings(variables), panel: readPanelSettings(variables) });
}

function readServer(variables: Variables): SmtpServer {
  const given = variables.required(SERVER, server);
  const ca = readPemVariable(variables, CA_FILE, certificates);
  const starttls = variables.optional(STARTTLS, format.oneOf('required', 'optional', 'off'));
  if (!given || given.tls === 'implicit') return { ...given, ca };
  // With an optional STARTTLS, anybody on the way could hide the server's offer of it, and read the password.
  if (given.login && (starttls ?? 'required') !== 'required')
    variables.refuse(`${SERVER} holds a password, which is only sent over TLS. Leave ${STARTTLS} out.`);
  return { ...given, ca, tls: starttls ?? (given.login || ca ? 'required' : 'optional') };
}
