import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Params } from '../api/client';
import { say } from '../language/language';
import { ExportDialog } from './export-dialog';
import { useChosenMatch } from './use-matches';

const FILTER_OF = { subject: 'subject', event: 'event_id', delivery: 'id' };

/** Exports what the page lists. A search that has found nothing offers no export, which would hold everything. */
export function ExportButton({ filters, search }: { filters: Params; search: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { chosen } = useChosenMatch(search);
  return (
    <>
      <button disabled={search !== '' && !chosen} onClick={() => setOpen(true)}>
        <Download />
        {say('Export', 'Exportar')}
      </button>
      {isOpen && (
        <ExportDialog
          filters={{ ...filters, ...(chosen && { [FILTER_OF[chosen.kind]]: chosen.id }) }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
