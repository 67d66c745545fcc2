import { environmentSettled } from '../../platform/login-environment.ts';

/** The address of a file on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export async function hubUrl(repository: string, revision: string, file: string): Promise<string> {
  await environmentSettled();
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  return `${hub}/${repository}/resolve/${revision}/${file}`;
}
