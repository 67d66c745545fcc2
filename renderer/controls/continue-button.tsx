import type { RemotePrompt } from '../../src/protocol/remote.ts';
import { Button } from './buttons.tsx';

/** Submits the answer to a question of `ssh` or git. A notice takes none. */
export const ContinueButton = ({ kind }: Pick<RemotePrompt, 'kind'>) =>
  kind !== 'notice' && (
    <Button primary type="submit">
      {kind === 'secret' ? 'Continue' : 'Yes, continue'}
    </Button>
  );
