"""The packages that manifests declare, and where the code imports them."""
