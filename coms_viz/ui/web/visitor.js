// Remembers whose uploads are whose, in a cookie that only this server sees. A tab that finds
// another tab's secret there takes it on.

export default function (component) {
  const { name, secret } = component.data;
  const known = document.cookie.match(`(?:^|; )${name}=([0-9a-f]{32})`)?.[1];
  document.cookie = `${name}=${known ?? secret}; path=/; max-age=31536000; samesite=lax`;
  if (known && known !== secret) channel(component)(known);
}
