import { useQuery } from '@tanstack/react-query';
import { Printer } from 'lucide-react';
import type { ReactNode } from 'react';
import { Navigate, useSearchParams } from 'react-router';
import { withParams } from '../api/client';
import { known } from '../api/queries';
import { say } from '../language/language';
import { Page } from '../parts/page';
import { Loaded } from '../parts/states';
import { readReceiptPages, type ReceiptPage } from './receipt-pages';
import { Report } from './report';
import { type SealedHistory, toSealedHistory } from './sealed-history';

const UNTIL_SEALED_MS = 3_000;
const OTHERWISE_MS = 60_000;

export function ReportPage(): ReactNode {
  const subject = useSearchParams()[0].get('subject');
  return subject ? <PrintableReport subject={subject} /> : <Navigate to="/documents" replace />;
}

function PrintableReport({ subject }: { subject: string }): ReactNode {
  const query = useQuery({
    queryKey: ['report', subject],
    queryFn: () => readSealedHistory(subject),
    refetchInterval: ({ state }) => (state.data?.unsealed ? UNTIL_SEALED_MS : OTHERWISE_MS),
    gcTime: 0,
  });
  return (
    <div className="printable">
      <Page
        title={say('Delivery report', 'Informe de entregas')}
        back={[withParams('/documents', { subject }), say('Document', 'Documento')]}
        actions={
          <button className="primary" disabled={!known(query)} onClick={() => print()}>
            <Printer />
            {say('Print or save as PDF', 'Imprimir o guardar como PDF')}
          </button>
        }
      >
        <Loaded query={query}>
          {(history) => <Report subject={subject} history={history} readAtMs={query.dataUpdatedAt} />}
        </Loaded>
      </Page>
    </div>
  );
}

async function readSealedHistory(subject: string): Promise<SealedHistory> {
  const pages: ReceiptPage[] = [];
  for await (const page of readReceiptPages({ subject, bodies: 'omit' })) pages.push(page);
  return toSealedHistory(pages);
}
