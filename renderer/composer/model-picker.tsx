import { ChevronDown } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState } from 'react';
import { providerOf } from '../../src/protocol/events/models.ts';
import { keepWhileComposing } from '../controls/keys.ts';
import { ModelList } from '../settings/model-list.tsx';
import { useConnectedModels } from '../settings/use-connected-models.ts';
import { attempt } from '../state/alert.ts';
import { listModels } from '../state/models.ts';
import { chooseModel, useConfig } from '../state/session-actions.ts';
import { idOf, openSettings } from '../state/settings.ts';
import { useLoaded } from '../state/use-loaded.ts';

function Catalogue({ onChoose }: { onChoose(name: string): void }) {
  const listed = useLoaded(listModels);
  const { models: served, status } = useConnectedModels();
  if (!listed) return null;
  const models = [...new Map([...listed, ...served].map((model) => [model.name, model])).values()];
  return (
    <>
      <ModelList models={models} answering={served.map(({ name }) => providerOf(name))} onChoose={onChoose} />
      {status && (
        <p className="model-list-status dim" role="status">
          {status}
        </p>
      )}
    </>
  );
}

export function ModelPicker() {
  const name = useConfig().model?.name;
  const [open, setOpen] = useState(false);
  const choose = (chosen: string) => {
    setOpen(false);
    attempt(chooseModel(chosen));
  };
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger className={name ? 'chip' : 'chip attention'} aria-label={name && `Model: ${name}`} title={name}>
        <span className="clip">{name ? idOf(name) : 'Choose a model'}</span>
        <ChevronDown />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu model-menu"
          aria-label="Models"
          side="top"
          align="start"
          sideOffset={6}
          collisionPadding={8}
          onEscapeKeyDown={keepWhileComposing}
          onOpenAutoFocus={(event) => event.preventDefault()}
        >
          <Catalogue onChoose={choose} />
          <Popover.Close className="link model-menu-settings" onClick={() => openSettings()}>
            Keys and local servers…
          </Popover.Close>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
