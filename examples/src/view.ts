export function show(target: HTMLElement, name: string): void {
  target.innerHTML = `<p>${name}</p>`;
}

export function showLogo(target: HTMLElement, bundledSVG: string): void {
  // vyred-ignore inner-html: the markup is bundled with the app
  target.innerHTML = bundledSVG;
}
