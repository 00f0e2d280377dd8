import io

from tests.pictures import imported


def workbook(merged=(), **worksheets):
    book, data = imported("openpyxl").Workbook(), io.BytesIO()
    for name, rows in worksheets.items():
        worksheet = book.create_sheet(name)
        for row in rows:
            worksheet.append(row)
        for cells in merged:
            worksheet.merge_cells(cells)
    book.save(data)
    return data.getvalue()
