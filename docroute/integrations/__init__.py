"""Thin ways in and out: OCRmyPDF, paperless-ngx and webhooks."""
