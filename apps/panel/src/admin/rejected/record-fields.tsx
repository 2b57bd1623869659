import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ApiError } from '../../api/client';
import { faultOf } from '../../api/faults';
import { say } from '../../language/language';
import { Field, FieldGroup } from '../../parts/form';
import { Notice } from '../../parts/states';
import { type Draft, readAsLatin1, type Rejected } from './draft';

interface Props {
  readonly record: Rejected;
  readonly draft: Draft;
  readonly error: ApiError | null;
  readonly onChange: (change: Partial<Draft>) => void;
}

const notUtf8 = (): string =>
  say(
    'This has bytes that are not UTF-8, shown as \uFFFD. If you edit it, replace each with the character that was meant.',
    'Tiene bytes que no son UTF-8, que se ven como \uFFFD. Si lo editas, cambia cada uno por el carácter que corresponde.',
  );

const hintFor = ({ not_utf8 }: Rejected, part: string): ReactNode => not_utf8.includes(part) && notUtf8();

export function KeyField({ record, draft, error, onChange }: Props): ReactNode {
  return (
    <Field label={say('Key', 'Clave')} hint={hintFor(record, 'key')} fault={faultOf(error, 'key')}>
      {(props) => (
        <input
          {...props}
          {...AS_TYPED}
          value={draft.key}
          onChange={({ target }) => onChange({ key: target.value })}
        />
      )}
    </Field>
  );
}

/** A phone's keyboard would otherwise turn `live` into `Live`. */
const AS_TYPED = { spellCheck: false, autoCapitalize: 'off', autoCorrect: 'off', autoComplete: 'off' };

export function HeaderFields({ record, draft: { headers }, error, onChange }: Props): ReactNode {
  const [newName, setNewName] = useState('');
  const set = (name: string, text: string): void => onChange({ headers: new Map(headers).set(name, text) });
  const remove = (name: string): void =>
    onChange({ headers: new Map([...headers].filter(([each]) => each !== name)) });
  function add(): void {
    const name = newName.trim();
    if (name && !headers.has(name)) set(name, '');
    setNewName('');
  }
  return (
    <FieldGroup label={say('Headers', 'Cabeceras')}>
      {[...headers].map(([name, text]) => (
        <Field
          key={name}
          label={name}
          hint={hintFor(record, `headers.${name}`)}
          fault={faultOf(error, `headers.${name}`)}
        >
          {(props) => (
            <div className="with-button">
              <input
                {...props}
                {...AS_TYPED}
                value={text}
                onChange={({ target }) => set(name, target.value)}
              />
              <button
                type="button"
                className="quiet"
                aria-label={say(`Remove ${name}`, `Quitar ${name}`)}
                onClick={() => remove(name)}
              >
                <X />
              </button>
            </div>
          )}
        </Field>
      ))}
      <Field label={say('Name of a new header', 'Nombre de una cabecera nueva')}>
        {(props) => (
          <div className="with-button">
            <input
              {...props}
              {...AS_TYPED}
              value={newName}
              onChange={({ target }) => setNewName(target.value)}
              onKeyDown={(event) => {
                if (event.key !== 'Enter') return;
                // Enter would otherwise publish the record without the header.
                event.preventDefault();
                add();
              }}
            />
            <button type="button" disabled={!newName.trim()} onClick={add}>
              {say('Add', 'Añadir')}
            </button>
          </div>
        )}
      </Field>
    </FieldGroup>
  );
}

export function ValueField({ record, draft, error, onChange }: Props): ReactNode {
  const { source_name, value, value_base64 } = record;
  const hint = source_name
    ? say(
        "You can correct it here. If the mapping is at fault, first correct the sources' file and restart fan-out.",
        'Puedes corregirlo aquí. Si el error está en el mapeo, corrige antes el archivo de fuentes y reinicia fan-out.',
      )
    : say('You can correct it here.', 'Puedes corregirlo aquí.');
  // A zero byte opens a schema registry's frame, and what follows it is usually Avro, which is no text at all.
  const isBinary = value?.startsWith('\0');
  return (
    <>
      {value_base64 && (
        <Notice tone="warn">
          <p>{notUtf8()}</p>
          {!isBinary && (
            <>
              <p>
                {say(
                  'If you know that it was written in Latin-1, start again from that reading, and check the result.',
                  'Si sabes que se escribió en Latin-1, empieza de nuevo con esa lectura y revisa el resultado.',
                )}
              </p>
              <button type="button" onClick={() => onChange({ value: readAsLatin1(value_base64) })}>
                {say('Read as Latin-1', 'Leer como Latin-1')}
              </button>
            </>
          )}
        </Notice>
      )}
      <Field label={say('Value', 'Valor')} hint={hint} fault={faultOf(error, 'value')}>
        {(props) => (
          <textarea
            {...props}
            {...AS_TYPED}
            rows={8}
            value={draft.value}
            onChange={({ target }) => onChange({ value: target.value })}
          />
        )}
      </Field>
    </>
  );
}
