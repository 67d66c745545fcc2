import { ArrowLeft, ArrowRight, ExternalLink, Globe, MousePointerClick, RotateCw } from 'lucide-react';
import { useState } from 'react';
import { fullViewport, type PageState } from '../../src/protocol/commands/preview-pane.ts';
import { sentence } from '../../src/protocol/problem.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { BesideFrame } from '../beside/beside-frame.tsx';
import { IconButton, LinkButton } from '../controls/buttons.tsx';
import { Segments } from '../controls/choices.tsx';
import { Empty } from '../controls/empty.tsx';
import { onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { BlockedHosts, PageErrors, useBlocked } from './page-problems.tsx';
import { PageView } from './page-view.tsx';
import { addressFrom, usePage } from './pages.ts';

const viewports = { phone: { width: 390, height: 844 }, pane: undefined, full: fullViewport };
type Width = keyof typeof viewports;

const widths: { value: Width; label: string; hint: string }[] = [
  { value: 'phone', label: 'Phone', hint: `${viewports.phone.width} pixels wide` },
  { value: 'pane', label: 'Fit', hint: 'As large as this pane' },
  { value: 'full', label: 'Full', hint: `${viewports.full.width} pixels wide` },
];

function Widths({ page: { sessionId, viewport, fitsPane } }: { page: PageState }) {
  const chosen = widths.find(({ value }) => viewports[value]?.width === (fitsPane ? undefined : viewport.width));
  return (
    <Segments<Width | 'other'>
      label="Width"
      value={chosen?.value ?? 'other'}
      choices={widths}
      onChange={(width) =>
        attempt(
          call('page.resize', { sessionId, ...viewport, ...viewports[width as Width], fitsPane: width === 'pane' }),
        )
      }
    />
  );
}

function Address({ sessionId, url = '' }: { sessionId?: string; url?: string }) {
  const [typed, setTyped] = useState<string>();
  const open = async () => {
    if ((typed ?? url).trim()) await call('page.open', { sessionId, url: addressFrom(typed ?? url, url || undefined) });
    setTyped(undefined);
  };
  return (
    <input
      className="field grow"
      aria-label="Address"
      placeholder="localhost:3000"
      value={typed ?? url}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={() => setTyped(undefined)}
      onKeyDown={onChords({ Enter: () => attempt(open()) })}
    />
  );
}

function Notice({ page: { sessionId, notice } }: { page: PageState }) {
  if (!notice) return null;
  const dismiss = (agree: boolean) => attempt(call('page.dismissNotice', { sessionId, agree }));
  return (
    <div className="row preview-notice" role="status">
      <span className="grow">{notice.text}</span>
      {notice.asked && <LinkButton onClick={() => dismiss(true)}>Answer Yes next time</LinkButton>}
      <LinkButton onClick={() => dismiss(false)}>Dismiss</LinkButton>
    </div>
  );
}

/** The side panel may have given way to the page, so its lists are here too. */
function Foot({ page }: { page: PageState }) {
  const { sessionId, errors, viewport, driven, loading } = page;
  const blocked = useBlocked(sessionId);
  const [open, setOpen] = useState(false);
  const problems = [
    errors.length > 0 && counted(errors.length, 'error'),
    blocked.length > 0 && `${blocked.length} blocked`,
  ]
    .filter(Boolean)
    .join(', ');
  return (
    <>
      {open && problems && (
        <section className="preview-drawer" aria-label="Problems of the page">
          <BlockedHosts sessionId={sessionId} blocked={blocked} />
          <PageErrors errors={errors} />
        </section>
      )}
      <div className="row preview-foot">
        <span className="figure dim">
          {viewport.width} × {viewport.height}
        </span>
        <span className="grow clip dim">{driven ? 'The agent is using the page' : loading && 'Loading…'}</span>
        {problems && (
          <LinkButton aria-expanded={open} onClick={() => setOpen(!open)}>
            {problems}
          </LinkButton>
        )}
      </div>
    </>
  );
}

export function PreviewPane() {
  const sessionId = useSession(({ id }) => id);
  const page = usePage(sessionId);
  const [picking, setPicking] = useState(false);
  const move = (to: 'back' | 'forward' | 'reload') => () => attempt(call('page.move', { sessionId, to }));
  return (
    <BesideFrame label="Preview" title={page?.title || 'Preview'} tools={page && <Widths page={page} />}>
      <div className="row preview-bar">
        <IconButton icon={ArrowLeft} label="Back" data-repeats disabled={!page?.canGoBack} onClick={move('back')} />
        <IconButton
          icon={ArrowRight}
          label="Forward"
          data-repeats
          disabled={!page?.canGoForward}
          onClick={move('forward')}
        />
        <IconButton icon={RotateCw} label="Reload" disabled={!page} onClick={move('reload')} />
        <Address sessionId={sessionId} url={page?.url} />
        <IconButton
          icon={MousePointerClick}
          label="Comment on an element"
          aria-pressed={picking}
          disabled={!page || page.fault !== undefined}
          onClick={() => setPicking(!picking)}
        />
        <IconButton icon={ExternalLink} label="Open in my browser" disabled={!page} onClick={() => open(page?.url)} />
      </div>
      {!page && (
        <Empty icon={Globe} title="No page is open">
          Type an address, or choose a server in the Preview tab.
        </Empty>
      )}
      {page?.fault !== undefined && (
        <div className="grow" role="alert">
          <Empty icon={Globe} title="The page cannot be shown">
            {sentence(page.fault.replace(/\.$/, ''))}
          </Empty>
        </div>
      )}
      {page && page.fault === undefined && (
        <PageView page={page} picking={picking} onPicked={() => setPicking(false)} />
      )}
      {page && <Notice page={page} />}
      {page && <Foot page={page} />}
    </BesideFrame>
  );
}
