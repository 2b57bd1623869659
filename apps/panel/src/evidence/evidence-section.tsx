import { writeEvidenceFile } from '@aviso/client/evidence-file';
import { useMutation } from '@tanstack/react-query';
import { Download, Printer } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withParams } from '../api/client';
import { type DocumentName, queryOf } from '../parts/taxpayer';
import { count } from '../language/format';
import { say } from '../language/language';
import { Section } from '../parts/page';
import { saveFile } from '../parts/save-file';
import { Failure, Notice } from '../parts/states';
import { Caveats, NoReceipts } from './caveats';
import { readReceiptPages, type ReceiptPage } from './receipt-pages';

/** Each receipt has a whole invoice, and a page must cross a slow link before its request times out. */
const RECEIPTS_PER_READ = 4;

interface Downloaded extends Pick<ReceiptPage, 'unsealed' | 'altered'> {
  readonly receipts: number;
}

export function EvidenceSection(name: DocumentName): ReactNode {
  const { mutate, isPending, data, error } = useMutation({ mutationFn: () => download(name) });
  return (
    <Section title={say('Evidence', 'Evidencia')}>
      <p>
        {say(
          'What was sent about this document, where and when, and what the answer was. An auditor can check the file with no access to this service.',
          'Qué se envió sobre este documento, adónde y cuándo, y cuál fue la respuesta. Un auditor puede verificar el archivo sin acceso a este servicio.',
        )}
      </p>
      <div className="row">
        <button disabled={isPending} onClick={() => mutate()}>
          {isPending ? <span className="spinner" /> : <Download />}
          {say('Download the evidence', 'Descargar la evidencia')}
        </button>
        <Link className="button" to={withParams('/documents/report', queryOf(name))}>
          <Printer />
          {say('Printable report', 'Informe para imprimir')}
        </Link>
      </div>
      <Failure error={error} />
      {data && <Outcome {...data} />}
    </Section>
  );
}

function Outcome({ receipts, unsealed, altered }: Downloaded): ReactNode {
  const isWhole = unsealed === 0 && altered.length === 0;
  return (
    <>
      {receipts === 0 && <NoReceipts />}
      {receipts > 0 && (
        <Notice tone={isWhole ? 'good' : 'plain'}>
          {say('Receipts in the file', 'Comprobantes en el archivo')}: {count(receipts)}.
        </Notice>
      )}
      <Caveats unsealed={unsealed} altered={altered} />
    </>
  );
}

/** Saves nothing until the last page has come, and nothing at all if there is no receipt. */
async function download(name: DocumentName): Promise<Downloaded> {
  const totals = { receipts: 0, unsealed: 0, altered: [] as ReceiptPage['altered'] };
  async function* countedPages(): AsyncGenerator<ReceiptPage> {
    for await (const page of readReceiptPages({ ...queryOf(name), limit: RECEIPTS_PER_READ })) {
      totals.receipts += page.data.length;
      totals.unsealed += page.unsealed;
      totals.altered.push(...page.altered);
      yield page;
    }
  }
  const lines: string[] = [];
  for await (const line of writeEvidenceFile(queryOf(name), countedPages())) lines.push(line);
  if (totals.receipts > 0) saveFile(fileNameOf(name), new Blob(lines, { type: 'application/jsonl' }));
  return totals;
}

/** A subject can be any text. The name must suit every file system, and need no quotes on a command line. */
function fileNameOf({ subject, origin_tenant_id }: DocumentName): string {
  const stem = origin_tenant_id ? `${origin_tenant_id}-${subject}` : subject;
  return `${stem.replace(/^-|[^\p{Script=Latin}\d_-]+/gu, '_').slice(0, 100)}.evidence.jsonl`;
}
