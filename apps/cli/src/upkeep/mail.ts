import { localeNamed, readMailAddress } from '@aviso/contracts';
import { readMailAndBrand } from '@aviso/settings';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../process/failure';
import { say } from '../process/terminal';

export function addMailCommand(program: Command): void {
  program
    .command('mail')
    .description("check the mail that goes to tenants' contacts")
    .command('trial')
    .description('send a message about a made-up endpoint, through AVISO_SMTP_URL')
    .argument('<address>', 'who gets it', parseAddress)
    .option('--locale <locale>', 'such as en or es-SV (default: AVISO_MAIL_LOCALE)', parseLocale)
    .action(sendTrial);
}

async function sendTrial(address: string, { locale }: { locale?: string }): Promise<void> {
  const { mail, panel } = readMailAndBrand(process.env);
  if (!mail) throw new UsageError('Mail is off: set AVISO_SMTP_URL and AVISO_MAIL_FROM.');
  const { sendTrialMail } = await import('@aviso/history');
  const posting = await sendTrialMail({ mail, panel }, address, locale);
  const server = `${mail.server.host}:${mail.server.port}`;
  if (posting.kind !== 'sent') throw new Error(`${server} did not take the message: ${posting.error}`);
  say(`${server} took the message for ${address}. If it does not arrive, read that server's log.`);
}

function parseAddress(text: string): string {
  const address = readMailAddress(text);
  if (address) return address;
  throw new InvalidArgumentError('It must be an address such as ana@example.com.');
}

function parseLocale(text: string): string {
  const locale = localeNamed(text);
  if (locale) return locale;
  throw new InvalidArgumentError('It must be en or es, alone or with a region as in es-SV.');
}
