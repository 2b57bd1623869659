import { type ReactNode, useEffect, useRef, useState } from 'react';
import { type ApiError, callForFile, type Params, withParams } from '../api/client';
import { count } from '../language/format';
import { locale, say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Field, onSubmit } from '../parts/form';
import { saveFile } from '../parts/save-file';
import { Failure, Notice } from '../parts/states';

const KINDS = {
  semicolon: { format: 'csv', excel: 'semicolon' },
  comma: { format: 'csv', excel: 'comma' },
  csv: { format: 'csv' },
  jsonl: { format: 'jsonl' },
};
type Kind = keyof typeof KINDS;

type Progress =
  | { readonly stage: 'reading'; readonly bytes: number }
  | { readonly stage: 'whole'; readonly name: string }
  | { readonly stage: 'failed'; readonly error: ApiError };

/** Excel separates by semicolons where decimals follow a comma. The browser's region is the best guess at the computer's. */
function likeliestKind(): Kind {
  return (1.5).toLocaleString(locale()).includes(',') ? 'semicolon' : 'comma';
}

export function ExportDialog({ filters, onClose }: { filters: Params; onClose: () => void }): ReactNode {
  const [kind, setKind] = useState(likeliestKind);
  const [progress, setProgress] = useState<Progress>();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function download(): Promise<void> {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    const onProgress = (bytes: number): void => setProgress({ stage: 'reading', bytes });
    onProgress(0);
    try {
      const url = withParams('/v1/exports/deliveries', { ...filters, ...KINDS[kind] });
      const file = await callForFile(url, signal, onProgress);
      saveFile(file.name, file);
      setProgress({ stage: 'whole', name: file.name });
    } catch (error) {
      if (!signal.aborted) setProgress({ stage: 'failed', error: error as ApiError });
    }
  }

  const names: Record<Kind, string> = {
    semicolon: say('Excel, with semicolons', 'Excel, con punto y coma'),
    comma: say('Excel, with commas', 'Excel, con comas'),
    csv: say('CSV, for programs', 'CSV, para programas'),
    jsonl: 'JSON Lines',
  };
  const excelHint = say(
    'If Excel puts everything in one column, choose the other separator.',
    'Si Excel pone todo en una sola columna, elige el otro separador.',
  );
  const isReading = progress?.stage === 'reading';

  return (
    <Dialog title={say('Export deliveries', 'Exportar entregas')} onClose={onClose}>
      <form className="stack" onSubmit={onSubmit(() => void download())}>
        <p>
          {Object.values(filters).some(Boolean)
            ? say('Every delivery that matches the filters', 'Todas las entregas que cumplen los filtros')
            : say('Every delivery', 'Todas las entregas')}
          {say(
            ', archived ones too. Times are in UTC.',
            ', incluidas las archivadas. Las horas están en UTC.',
          )}
        </p>
        <Field label={say('Format', 'Formato')} hint={'excel' in KINDS[kind] && excelHint}>
          {(props) => (
            <select
              {...props}
              value={kind}
              disabled={isReading}
              onChange={({ target }) => setKind(target.value as Kind)}
            >
              {Object.entries(names).map(([value, name]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          )}
        </Field>
        {progress && <Outcome progress={progress} />}
        <div className="row end">
          <CloseButton>{progress?.stage === 'whole' ? say('Close', 'Cerrar') : undefined}</CloseButton>
          <button className="primary" disabled={isReading}>
            {say('Download', 'Descargar')}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function Outcome({ progress }: { progress: Progress }): ReactNode {
  if (progress.stage === 'reading')
    return (
      <div className="row">
        <span className="spinner" />
        <span role="status">{say('Downloading…', 'Descargando…')}</span>
        {progress.bytes >= 1e6 && `${count(Math.floor(progress.bytes / 1e6))} MB`}
      </div>
    );
  if (progress.stage === 'whole')
    return (
      <Notice tone="good">
        <strong>{say('The export is complete.', 'La exportación está completa.')}</strong>
        <p>
          <code>{progress.name}</code>
        </p>
      </Notice>
    );
  if (progress.error.status !== 0) return <Failure error={progress.error} />;
  return (
    <Notice tone="bad">
      {say(
        'The export did not finish, so no file was saved. Try again.',
        'La exportación no terminó, así que no se guardó ningún archivo. Inténtalo de nuevo.',
      )}
    </Notice>
  );
}
