import type { VNode } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { pathOf } from '../../model/api.ts';
import { Asked } from '../parts/asked.tsx';
import { Source } from '../source.ts';

interface Props {
  readonly id: string;
  readonly hash: string;
  readonly title: string;
}

function TextDialog({ id, hash, title, onClose }: Props & { readonly onClose: () => void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <Asked topic="text" query={{ id, hash }}>
        {({ text }) => <pre>{text || 'It is empty.'}</pre>}
      </Asked>
    </dialog>
  );
}

/** Opens a log, a prompt or a document. A report that does not hold it shows no button. */
export function TextButton({ label, ...text }: Props & { readonly label: string }): VNode | null {
  const [isOpen, setOpen] = useState(false);
  const { offers } = useContext(Source);
  if (!offers(pathOf('text', { id: text.id, hash: text.hash }))) return null;
  return (
    <>
      <button type="button" aria-label={`${label}: ${text.title}`} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && <TextDialog {...text} onClose={() => setOpen(false)} />}
    </>
  );
}
