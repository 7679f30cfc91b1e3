@echo off
rem Makes the caller's environment that of a developer prompt, which has cl, CMake and Ninja.
if "%VSCMD_ARG_TGT_ARCH%"=="x64" goto :check

set "studio="
set "vswhere=%ProgramFiles(x86)%\Microsoft Visual Studio\Installer\vswhere.exe"
if not exist "%vswhere%" goto :no_studio
for /f "usebackq delims=" %%f in (`"%vswhere%" -latest -products * -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64 -property installationPath`) do set "studio=%%f"
if not defined studio goto :no_studio
call "%studio%\VC\Auxiliary\Build\vcvars64.bat" >nul

:check
cmake --version >nul 2>nul
if not %errorlevel%==0 goto :no_tools
ninja --version >nul 2>nul
if not %errorlevel%==0 goto :no_tools
exit /b 0

:no_studio
echo cuconform: there is no Visual Studio with C++. Install its workload "Desktop development with C++". 1>&2
exit /b 2

:no_tools
echo cuconform: CMake or Ninja is missing. Add "C++ CMake tools for Windows" in the Visual Studio Installer. 1>&2
exit /b 2
