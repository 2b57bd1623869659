import { type ReactNode, useEffect, useRef, useState } from 'react';
import { path, type Schemas } from '../../api/client';
import { InputError } from '../../api/faults';
import { useRead } from '../../api/queries';
import { useWrite } from '../../api/writes';
import { say } from '../../language/language';
import { ApiText } from '../../parts/api-text';
import { CloseButton, Dialog } from '../../parts/dialog';
import { showRefusal } from '../../parts/folds';
import { onSubmit } from '../../parts/form';
import { Facts } from '../../parts/page';
import { Failure, Loaded, Notice } from '../../parts/states';
import { Code } from '../../parts/values';
import { correctionOf, type Draft, draftOf, type Rejected } from './draft';
import { Outcome } from './outcome';
import { HeaderFields, KeyField, ValueField } from './record-fields';

export function RecordDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const record = useRead<Rejected>(path`/v1/rejected-records/${id}`, () => false);
  return (
    <Dialog title={say('Rejected record', 'Registro rechazado')} onClose={onClose}>
      <Loaded query={record}>{(loaded) => <Redrive key={loaded.fingerprint} record={loaded} />}</Loaded>
    </Dialog>
  );
}

function Redrive({ record }: { record: Rejected }): ReactNode {
  const [untouched] = useState(() => draftOf(record));
  const [draft, setDraft] = useState(untouched);
  const publish = useWrite((send) =>
    send<Schemas['RedrivenEvent']>(
      'POST',
      path`/v1/rejected-records/${record.id}/correct`,
      correctionOf(record, draft),
    ),
  );
  const { error } = publish;
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (error && form.current) showRefusal(form.current);
  }, [error]);
  const event = publish.data ?? record.event;
  // Somebody else may publish the record while this admin is editing it. After a lost answer it may have been either.
  const isRefused = error !== null && error.status >= 400 && error.status < 500;
  const isOvertaken = isRefused || (publish.isIdle && draft !== untouched);
  if (event) return <Published record={record} event={event} isOvertaken={isOvertaken} />;

  const fields = {
    record,
    draft,
    error,
    onChange: (change: Partial<Draft>) => setDraft({ ...draft, ...change }),
  };
  return (
    <form ref={form} className="stack" onSubmit={onSubmit(() => publish.mutate())}>
      <Origin record={record} />
      {!record.is_row && (
        <>
          <KeyField {...fields} />
          <HeaderFields {...fields} />
        </>
      )}
      <ValueField {...fields} />
      {/* The value's own fault is in sight already, just above the button. */}
      {!(error instanceof InputError && error.field === 'value') && <Failure error={error} />}
      <div className="row end">
        <CloseButton />
        <button className="primary" disabled={publish.isPending}>
          {say('Publish again', 'Publicar de nuevo')}
        </button>
      </div>
    </form>
  );
}

interface PublishedProps {
  readonly record: Rejected;
  readonly event: Schemas['RedrivenEvent'];
  readonly isOvertaken: boolean;
}

function Published({ record, event, isOvertaken }: PublishedProps): ReactNode {
  // This takes the place of a long form, whose button had the focus and was scrolled to.
  const news = useRef<HTMLDivElement>(null);
  useEffect(() => {
    news.current?.focus();
    news.current?.closest('dialog')?.scrollTo({ top: 0 });
  }, []);
  return (
    <div className="stack">
      <div className="stack" ref={news} tabIndex={-1}>
        {isOvertaken && (
          <Notice tone="bad">
            {say(
              'Your correction was not published: the record had already become an event.',
              'Tu corrección no se publicó: el registro ya se había convertido en un evento.',
            )}
          </Notice>
        )}
        <Outcome event={event} />
      </div>
      <Origin record={record} />
      <Original record={record} />
      <div className="row end">
        <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
      </div>
    </div>
  );
}

function Origin({ record: { reason, source, source_name } }: { record: Rejected }): ReactNode {
  return (
    <Facts
      facts={[
        [say('Reason', 'Motivo'), <ApiText text={reason} />],
        [say('Source', 'Fuente'), source_name],
        [say('Place', 'Ubicación'), source],
      ]}
    />
  );
}

function Original({ record: { is_row, key, headers, value } }: { record: Rejected }): ReactNode {
  const lines = Object.entries(headers).map(([name, text]) => `${name}: ${text}`);
  return (
    <>
      <h3>{say('As it was rejected', 'Tal como se rechazó')}</h3>
      {key && !is_row && <Code label={say('Key', 'Clave')}>{key}</Code>}
      {lines.length > 0 && <Code label={say('Headers', 'Cabeceras')}>{lines.join('\n')}</Code>}
      {value && <Code label={say('Value', 'Valor')}>{value}</Code>}
    </>
  );
}
