import { useQuery } from '@tanstack/react-query';
import { Printer } from 'lucide-react';
import type { ReactNode } from 'react';
import { Navigate, useSearchParams } from 'react-router';
import { withParams } from '../api/client';
import { known } from '../api/queries';
import { documentIn, type DocumentName, queryOf } from '../parts/taxpayer';
import { say } from '../language/language';
import { Page } from '../parts/page';
import { Loaded } from '../parts/states';
import { readReceiptPages, type ReceiptPage } from './receipt-pages';
import { Report } from './report';
import { type SealedHistory, toSealedHistory } from './sealed-history';

const UNTIL_SEALED_MS = 3_000;
const OTHERWISE_MS = 60_000;

export function ReportPage(): ReactNode {
  const named = documentIn(useSearchParams()[0]);
  return named ? <PrintableReport {...named} /> : <Navigate to="/documents" replace />;
}

function PrintableReport(name: DocumentName): ReactNode {
  const query = useQuery({
    queryKey: ['report', name],
    queryFn: () => readSealedHistory(name),
    refetchInterval: ({ state }) => (state.data?.unsealed ? UNTIL_SEALED_MS : OTHERWISE_MS),
    gcTime: 0,
  });
  return (
    <div className="printable">
      <Page
        title={say('Delivery report', 'Informe de entregas')}
        back={[withParams('/documents', queryOf(name)), say('Document', 'Documento')]}
        actions={
          <button className="primary" disabled={!known(query)} onClick={() => print()}>
            <Printer />
            {say('Print or save as PDF', 'Imprimir o guardar como PDF')}
          </button>
        }
      >
        <Loaded query={query}>
          {(history) => <Report subject={name.subject} history={history} readAtMs={query.dataUpdatedAt} />}
        </Loaded>
      </Page>
    </div>
  );
}

async function readSealedHistory(name: DocumentName): Promise<SealedHistory> {
  const pages: ReceiptPage[] = [];
  for await (const page of readReceiptPages({ ...queryOf(name), bodies: 'omit' })) pages.push(page);
  return toSealedHistory(pages);
}
