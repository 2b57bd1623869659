import { type ReactNode, useState } from 'react';
import type { Endpoint } from '../../api/client';
import { type Fault, faultOf } from '../../api/faults';
import { say } from '../../language/language';
import { Field, FieldGroup } from '../../parts/form';
import { Patterns } from '../../parts/values';
import { rebaseMembers } from './edits';
import { readHeaderFields } from './header-values';
import { type ControlProps, isWebhook, type OptionControl } from './option-control';
import { writeHeaders } from './texts';

type Headers = Endpoint['headers'];

const WITH_CHARSET = 'Content-Type: application/json; charset=utf-8';

const isContentType = (line: string): boolean => /^content-type:/i.test(line);

export function headersControl(): OptionControl<Headers> {
  return {
    render: (props) => <HeaderFields {...props} />,
    read: readHeaderFields,
    rebase: (opened, edited, stored) => rebaseMembers(opened ?? {}, edited ?? {}, stored ?? {}),
    fact: (headers) => [
      say('Headers', 'Cabeceras'),
      headers && (
        <Patterns
          patterns={linesOf(headers).map((line) => (isContentType(line) ? line : line.replace(/:.*/, '')))}
        />
      ),
    ],
  };
}

function linesOf(headers: Headers | undefined): string[] {
  return writeHeaders(headers ?? {}).split('\n');
}

/** To the API a charset is one more header. Nobody would guess that, so it has a box of its own. */
function HeaderFields({ name, value, fault, refusal, situation }: ControlProps<Headers>): ReactNode {
  const offersCharset = isWebhook(situation);
  const charsetLine = offersCharset ? linesOf(value).find(isContentType) : undefined;
  const savedNames = Object.keys(value ?? {}).filter(
    (header) => !(offersCharset && isContentType(`${header}:`)),
  );
  return (
    <>
      {savedNames.length > 0 && (
        <FieldGroup
          label={say('Saved headers', 'Cabeceras guardadas')}
          hint={say(
            'Their values are hidden. Leave one empty to keep it, or type the whole new value.',
            'Sus valores se ocultan. Deja uno vacío para conservarlo, o escribe completo el nuevo valor.',
          )}
        >
          {savedNames.map((header) => (
            <SavedHeader
              key={header}
              field={name}
              header={header}
              masked={String(Reflect.get(value ?? {}, header))}
              fault={faultOf(refusal, `${name}.new.${header}`)}
            />
          ))}
        </FieldGroup>
      )}
      <Field
        label={say('Extra headers', 'Cabeceras adicionales')}
        hint={say('One on each line, as Name: value.', 'Una por línea, como Nombre: valor.')}
        fault={fault}
      >
        {(props) => (
          <textarea
            {...props}
            name={name}
            rows={2}
            spellCheck={false}
            placeholder={offersCharset ? 'Authorization: Bearer …' : 'X-Source: invoicing'}
          />
        )}
      </Field>
      {offersCharset && (
        <label className="check">
          <input
            type="checkbox"
            name="charset"
            value={charsetLine ?? WITH_CHARSET}
            defaultChecked={!!charsetLine}
          />
          <span>
            {say('Add charset=utf-8 to Content-Type', 'Añadir charset=utf-8 a Content-Type')}
            <small>
              {say('For a server that reads “ñ” as “Ã±”.', 'Para un servidor que lee «ñ» como «Ã±».')}
            </small>
          </span>
        </label>
      )}
    </>
  );
}

/** The mask stands in no field that can be typed in, so no part of it can be saved as the header's value. */
function SavedHeader({
  field,
  header,
  masked,
  fault,
}: {
  field: string;
  header: string;
  masked: string;
  fault: Fault | undefined;
}): ReactNode {
  const [isRemoved, setRemoved] = useState(false);
  return (
    <Field label={header} fault={fault}>
      {(props) => (
        <>
          <input type="hidden" name={`${field}.saved.${header}`} value={masked} disabled={isRemoved} />
          <input
            {...props}
            name={`${field}.new.${header}`}
            disabled={isRemoved}
            autoComplete="off"
            spellCheck={false}
            placeholder={isRemoved ? '' : say('Unchanged', 'Sin cambios')}
          />
          <label className="check">
            <input type="checkbox" checked={isRemoved} onChange={() => setRemoved(!isRemoved)} />
            {say(`Remove ${header}`, `Quitar ${header}`)}
          </label>
        </>
      )}
    </Field>
  );
}
