import { type RefObject, useEffect, useRef, useState } from 'react';
import type { Endpoint } from '../api/client';
import { useWrite, type Write } from '../api/writes';
import { textOf } from '../parts/form';
import { useLeaveWarning } from '../parts/leave-warning';
import { optionFields } from './option-fields';
import { pickedPatterns } from './pattern-picker';
import {
  Conflict,
  createEndpoint,
  editEndpoint,
  editsOf,
  type Fields,
  isUnanswered,
  type Saved,
} from './saving';

/** Saves an endpoint's form. An edit is of the version that the form opened with, until a conflict has shown a later one. */
export function useSave(
  form: RefObject<HTMLFormElement | null>,
  endpoint: Endpoint | undefined,
  onSaved: (saved: Saved) => void,
): [save: Write<Saved, FormData>, conflict: Conflict | undefined] {
  const openedForm = useRef<FormData>(null);
  const unanswered = useRef<Fields[]>([]);
  const [conflict, setConflict] = useState<Conflict>();
  useEffect(() => {
    openedForm.current ??= new FormData(form.current as HTMLFormElement);
  }, [form]);

  const save = useWrite(
    (send, edited: FormData) => {
      const fields = fieldsOf(edited);
      const base = conflict?.current ?? endpoint;
      if (!base) return createEndpoint(send, fields, unanswered.current);

      const opened = fieldsOf(openedForm.current as FormData);
      const edits = editsOf(opened, fields, unanswered.current);
      for (const [name, control] of optionFields()) {
        if (control.rebase && name in edits)
          edits[name] = control.rebase(opened[name], edits[name], base[name]);
      }
      return editEndpoint(send, base, edits);
    },
    {
      onSuccess: onSaved,
      onError(error, edited) {
        if (error instanceof Conflict) setConflict(error);
        if (isUnanswered(error)) unanswered.current.push(fieldsOf(edited));
      },
    },
  );
  // A reload forgets the idempotency key, and with it the way to a new endpoint's secret.
  useLeaveWarning(!endpoint && (save.isPending || isUnanswered(save.error)));
  return [save, conflict];
}

function fieldsOf(form: FormData): Fields {
  return {
    url: textOf(form, 'url'),
    description: textOf(form, 'description') || null,
    profile: textOf(form, 'profile') || undefined,
    events: pickedPatterns(form),
    ...Object.fromEntries(optionFields().map(([name, control]) => [name, control.read(form, name)])),
  };
}
