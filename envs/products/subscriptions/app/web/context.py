from django.http import HttpRequest

from core.business import company_name


def company(request: HttpRequest) -> dict[str, str]:
    return {"company": company_name(), "here": request.path}
